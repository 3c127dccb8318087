//===- FunctionRecords.cpp - What was done to each function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/FunctionRecords.h"
#include "abi/Records.h"
#include "abi/Sections.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/PassInfo.h"

using namespace llvm;
using namespace backstop;

SmallVector<FunctionRecord, 2> FunctionRecords::take(const Function &F) {
  auto Result = Records.lookup(&F);
  Records.erase(&F);
  return Result;
}

namespace {

class RecordHandler : public AsmPrinterHandler {
public:
  RecordHandler(AsmPrinter &Printer, FunctionRecords &Records)
      : Printer(Printer), Records(Records) {}

  void beginFunction(const MachineFunction *MF) override;
  void markFunctionEnd() override;
  void endFunction(const MachineFunction *MF) override;
  void endModule() override {}

private:
  MCSymbol *emitLabel();
  void emitHeader(MCSection &Section, const MCSection &Text);

  AsmPrinter &Printer;
  FunctionRecords &Records;
  SmallVector<FunctionRecord, 2> Current;
  SmallPtrSet<const MCSection *, 4> HaveHeader;
  MCSymbol *Begin = nullptr;
  MCSymbol *End = nullptr;
};

class RecordWriter : public MachineFunctionPass {
public:
  static char ID;
  RecordWriter() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<FunctionRecords>();
    AU.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool doInitialization(Module &M) override;
  bool runOnMachineFunction(MachineFunction &) override { return false; }
};

} // namespace

MCSymbol *RecordHandler::emitLabel() {
  MCSymbol *Label = Printer.createTempSymbol("backstop");
  Printer.OutStreamer->emitLabel(Label);
  return Label;
}

/// gold gives a discarded section the address 0, so its functions get their
/// offsets for addresses. The header tells a reader which records those are.
void RecordHandler::emitHeader(MCSection &Section, const MCSection &Text) {
  MCStreamer &Out = *Printer.OutStreamer;
  Out.pushSection();
  Out.switchSection(&Section);
  Out.emitIntValue(0, offsetof(StoredRecord, Address));
  Out.emitSymbolValue(Text.getBeginSymbol(), sizeof(StoredRecord::Address));
  Out.popSection();
}

void RecordHandler::beginFunction(const MachineFunction *MF) {
  Current = Records.take(MF->getFunction());
  // The function's own symbol could resolve to another object's definition.
  if (!Current.empty())
    Begin = emitLabel();
}

void RecordHandler::markFunctionEnd() {
  if (!Current.empty())
    End = emitLabel();
}

void RecordHandler::endFunction(const MachineFunction *MF) {
  if (Current.empty())
    return;
  // Tied to the code's section, so that the linker keeps or drops both.
  const auto &Text = static_cast<const MCSectionELF &>(*MF->getSection());
  const MCSymbolELF *Group = Text.getGroup();
  MCSection *Section = Printer.OutContext.getELFSection(
      sections::Records, ELF::SHT_PROGBITS,
      ELF::SHF_LINK_ORDER | (Group ? ELF::SHF_GROUP : 0), /*EntrySize=*/0,
      Group, Text.isComdat(), Text.getUniqueID(),
      static_cast<const MCSymbolELF *>(Text.getBeginSymbol()));
  if (HaveHeader.insert(Section).second)
    emitHeader(*Section, Text);

  MCStreamer &Out = *Printer.OutStreamer;
  Out.pushSection();
  Out.switchSection(Section);
  for (const FunctionRecord &Record : Current) {
    Out.emitInt8(RecordVersion);
    Out.emitInt8(recordNumberOf(Record.Owner));
    Out.emitInt8(Record.Outcome);
    Out.emitInt8(Record.Flags);
    if (MF->hasBBSections())
      Out.emitIntValue(0, sizeof(StoredRecord::Size));
    else
      Printer.emitLabelDifference(End, Begin, sizeof(StoredRecord::Size));
    Out.emitSymbolValue(Begin, sizeof(StoredRecord::Address));
  }
  Out.popSection();
}

bool RecordWriter::doInitialization(Module &M) {
  // LLVM hands a plugin no reference to the printer, so look for it among the
  // passes that run with this one. Under -stop-after there is none.
  const PassInfo *Wanted = lookupPassInfo(StringRef("x86-asm-printer"));
  if (!Wanted)
    reportFatalUsageError("Backstop: this LLVM has no x86-asm-printer pass");
  auto &Manager =
      static_cast<FPPassManager &>(getResolver()->getPMDataManager());
  auto &Records = static_cast<FunctionRecords &>(
      *Manager.getTopLevelManager()->findAnalysisPass(&FunctionRecords::ID));
  for (unsigned I = 0, E = Manager.getNumContainedPasses(); I != E; ++I) {
    FunctionPass *Candidate = Manager.getContainedPass(I);
    if (Candidate->getPassID() != Wanted->getTypeInfo())
      continue;
    auto &Printer = static_cast<AsmPrinter &>(*Candidate);
    Printer.addAsmPrinterHandler(
        std::make_unique<RecordHandler>(Printer, Records));
  }
  return MachineFunctionPass::doInitialization(M);
}

char FunctionRecords::ID = 0;
char RecordWriter::ID = 0;
char &backstop::RecordWriterID = RecordWriter::ID;

static RegisterPass<FunctionRecords> RegisterRecords("backstop-records",
                                                     "Hardening Records",
                                                     /*CFGOnly=*/false,
                                                     /*is_analysis=*/true);
static RegisterPass<RecordWriter> RegisterWriter("backstop-record-writer",
                                                 "Hardening Record Writer");
