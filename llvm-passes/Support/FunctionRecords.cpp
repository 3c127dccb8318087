//===- FunctionRecords.cpp - What was done to each function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/FunctionRecords.h"
#include "Host/Internals.h"
#include "abi/Records.h"
#include "abi/Sections.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"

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
  MCSection &sectionFor(const MCSectionELF &Text);

  AsmPrinter &Printer;
  FunctionRecords &Records;
  SmallVector<FunctionRecord, 2> Current;
  /// The section of records for each section of code.
  DenseMap<const MCSection *, MCSection *> Sections;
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

/// The section is tied to \p Text, so that the linker keeps or drops both.
MCSection &RecordHandler::sectionFor(const MCSectionELF &Text) {
  MCSection *&Section = Sections[&Text];
  if (Section)
    return *Section;
  // Assembly text spells a section's symbol as its name, which several sections
  // share under -fno-unique-section-names.
  MCStreamer &Out = *Printer.OutStreamer;
  const MCSymbol *Start = Text.isUnique() && Out.hasRawTextSupport()
                              ? Begin
                              : Text.getBeginSymbol();
  const MCSymbolELF *Group = Text.getGroup();
  Section = Printer.OutContext.getELFSection(
      sections::Records, ELF::SHT_PROGBITS,
      ELF::SHF_LINK_ORDER | (Group ? ELF::SHF_GROUP : 0), /*EntrySize=*/0,
      Group, Text.isComdat(), Text.getUniqueID(),
      static_cast<const MCSymbolELF *>(Start));

  // gold gives a discarded section the address 0, so its functions get their
  // offsets for addresses. A header tells a reader which records those are.
  Out.pushSection();
  Out.switchSection(Section);
  Out.emitIntValue(0, offsetof(StoredRecord, Address));
  Out.emitSymbolValue(Start, sizeof(StoredRecord::Address));
  Out.popSection();
  return *Section;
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
  MCSection &Section =
      sectionFor(static_cast<const MCSectionELF &>(*MF->getSection()));
  MCStreamer &Out = *Printer.OutStreamer;
  Out.pushSection();
  Out.switchSection(&Section);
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
  auto &Records = static_cast<FunctionRecords &>(
      host::findImmutablePass(*this, FunctionRecords::ID));
  if (AsmPrinter *Printer = host::findAsmPrinter(*this))
    Printer->addAsmPrinterHandler(
        std::make_unique<RecordHandler>(*Printer, Records));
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
