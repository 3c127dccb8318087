//===- NativeEntry.cpp - The way in for unprotected callers ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/NativeEntry.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "abi/Symbols.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/MC/MCContext.h"

using namespace llvm;
using namespace backstop;

/// LLVM looks for the end of the prologue only up to the first terminator, and
/// without that mark a debugger stops before the arguments are stored. A block
/// that starts before the first line also gets a .loc that GNU as rejects. So
/// this jump takes the form of an asm goto, which does not end its block.
static MachineInstr &jumpIfEqualInPrologue(x86::Builder &B,
                                           MachineBasicBlock &From,
                                           MachineBasicBlock &To) {
  To.setIsInlineAsmBrIndirectTarget();
  To.setLabelMustBeEmitted();
  From.addSuccessor(&To, BranchProbability::getZero());
  return *B.build(TargetOpcode::INLINEASM_BR)
              .addExternalSymbol("je ${0:l}")
              .addImm(InlineAsm::Extra_HasSideEffects)
              .addImm(InlineAsm::Flag(InlineAsm::Kind::Imm, 1))
              .addMBB(&To);
}

void splitstack::addNativeEntry(const x86::ISA &X86, MachineFunction &MF,
                                UnwindTable &Table) {
  MachineBasicBlock &Entry = MF.front();
  MachineBasicBlock::iterator Start = x86::firstInsertionPoint(X86, Entry);
  MachineBasicBlock &Native = x86::createBlockAfter(MF.back());
  MCSymbol *Body = MF.getContext().createTempSymbol();

  x86::Builder Test(X86, Entry, Start, {}, MachineInstr::FrameSetup);
  Test.testByte(1, X86.SPL);
  DebugLoc NoLine;
  if (DISubprogram *Scope = MF.getFunction().getSubprogram()) {
    NoLine = DILocation::get(Scope->getContext(), 0, 0, Scope);
    jumpIfEqualInPrologue(Test, Entry, Native).setPostInstrSymbol(MF, Body);
  } else {
    x86::splitBefore(Entry, Start);
    x86::Builder(X86, Entry, Entry.end(), {}, MachineInstr::FrameSetup)
        .jumpIf(x86::CondEqual, Native);
    Entry.back().setPostInstrSymbol(MF, Body);
  }

  Table.describeAsEntry(Native);
  x86::Builder Leave(X86, Native, Native.end(), NoLine);
  Leave.loadAddress(Body, X86.R11);
  Leave.build(X86.TAILJMPd64)
      .addExternalSymbol(symbols::SplitStackEnter)
      .addReg(X86.R11, RegState::Implicit);
}
