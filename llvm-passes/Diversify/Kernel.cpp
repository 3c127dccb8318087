//===- Kernel.cpp - Hidden return addresses in a kernel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Kernel.h"
#include "Diversify/Decoys.h"
#include "Diversify/Outcome.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "abi/Kernel.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

static void decryptResult(CallInst &Call) {
  IRBuilder<> Builder(Call.getNextNode());
  CallInst *Plain = Builder.CreateCall(
      InlineAsm::get(
          FunctionType::get(Call.getType(), Call.getType(), /*isVarArg=*/false),
          "xorq $$" + std::to_string(kernel::BlankKey) + ", $0",
          "={r11},0,~{flags}", /*hasSideEffects=*/false),
      &Call);
  Plain->setDoesNotThrow();
  Plain->setDoesNotAccessMemory();
  Call.replaceUsesWithIf(Plain, [&](Use &U) { return U.getUser() != Plain; });
}

void diversify::recoverKernelReturnAddresses(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getIntrinsicID() != Intrinsic::returnaddress)
      continue;
    if (!cast<Constant>(Call->getArgOperand(0))->isNullValue()) {
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
      Call->eraseFromParent();
    } else if (ownReturns(F) == Returns::Xor) {
      decryptResult(*Call);
    }
  }
}

void diversify::encryptKernelReturnAddress(const x86::ISA &X86,
                                           MachineFunction &MF) {
  for (MachineBasicBlock &MBB : MF)
    if (MBB.isReturnBlock())
      x86::Builder(X86, MBB, x86::startOfBranch(X86, MBB.back()),
                   MBB.back().getDebugLoc(), MachineInstr::FrameDestroy)
          .xorConstant(kernel::BlankKey, {X86.RSP});
  MachineBasicBlock &Entry = MF.front();
  x86::Builder(X86, Entry, x86::firstInsertionPoint(X86, Entry), {},
               MachineInstr::FrameSetup)
      .xorConstant(kernel::BlankKey, {X86.RSP});
}

/// The key in the entry of \p MF, if that has an entry.
static std::optional<int32_t> listedKeyOf(const MachineFunction &MF) {
  Returns Own = ownReturns(MF.getFunction());
  if (Own == Returns::Xor)
    return kernel::BlankKey;
  if (Own == Returns::Decoy && isRealBelow(MF))
    return 0;
  return std::nullopt;
}

namespace {
class ReturnLister : public AsmPrinterHandler {
public:
  explicit ReturnLister(AsmPrinter &Printer) : Printer(Printer) {}

  // The function's own symbol could resolve to another object's definition.
  void beginFunction(const MachineFunction *) override { Begin = emitLabel(); }
  void markFunctionEnd() override { End = emitLabel(); }
  void endFunction(const MachineFunction *MF) override;
  void endModule() override {}

private:
  MCSymbol *emitLabel() {
    MCSymbol *Label = Printer.createTempSymbol("returns");
    Printer.OutStreamer->emitLabel(Label);
    return Label;
  }

  AsmPrinter &Printer;
  MCSymbol *Begin = nullptr;
  MCSymbol *End = nullptr;
};
} // namespace

void ReturnLister::endFunction(const MachineFunction *MF) {
  using kernel::ReturnEntry;
  std::optional<int32_t> Key = listedKeyOf(*MF);
  if (!Key)
    return;
  const auto &Text = static_cast<const MCSectionELF &>(*MF->getSection());
  MCStreamer &Out = *Printer.OutStreamer;
  Out.pushSection();
  Out.switchSection(Printer.OutContext.getELFSection(
      kernel::ReturnsSection, ELF::SHT_PROGBITS,
      ELF::SHF_ALLOC | (Text.getGroup() ? ELF::SHF_GROUP : 0), /*EntrySize=*/0,
      Text.getGroup(), Text.isComdat(), MCSection::NonUniqueID,
      /*LinkedToSym=*/nullptr));
  Out.emitValueToAlignment(Align::Of<ReturnEntry>());
  Printer.emitLabelDifference(Begin, emitLabel(),
                              sizeof(ReturnEntry::Function));
  Printer.emitLabelDifference(End, Begin, sizeof(ReturnEntry::Size));
  Out.emitInt32(*Key);
  Out.popSection();
}

void diversify::listKernelReturns(AsmPrinter &Printer) {
  Printer.addAsmPrinterHandler(std::make_unique<ReturnLister>(Printer));
}
