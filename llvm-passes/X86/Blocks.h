//===- Blocks.h - Edit a finished control-flow graph ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After block placement the layout is final, so these leave every existing
// fall-through as it is. LLVM's CFIInstrInserter runs later, and gives each new
// block the unwind state of its predecessor.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_BLOCKS_H
#define BACKSTOP_X86_BLOCKS_H

#include "X86/ISA.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace backstop::x86 {

/// Whether \p MBB ends in something other than a jump or a return.
bool fallsThrough(const llvm::MachineBasicBlock &MBB);

/// Returns a new, empty block that follows \p Previous in the layout.
llvm::MachineBasicBlock &createBlockAfter(llvm::MachineBasicBlock &Previous);

/// Returns a new, empty block that nothing falls into: soon after \p Near if
/// there is such a place, so that branches are short, or else at the end.
llvm::MachineBasicBlock &createBlockOutOfLine(llvm::MachineBasicBlock &Near);

/// Moves \p First and all after it to a new block, into which \p MBB falls.
llvm::MachineBasicBlock &splitBefore(llvm::MachineBasicBlock &MBB,
                                     llvm::MachineBasicBlock::iterator First);

/// The start of \p MBB, after whatever has to come first: endbr64, labels and
/// the patch points of tracers.
llvm::MachineBasicBlock::iterator
firstInsertionPoint(const ISA &X86, llvm::MachineBasicBlock &MBB);

/// The call or return \p MI, or what has to come just before it: its prefix, or
/// kcfi's check.
llvm::MachineInstr &startOfBranch(const ISA &X86, llvm::MachineInstr &MI);

/// Whether \p MI is the jump that -mfunction-return puts in place of a return.
bool isReturnThunkJump(const llvm::MachineInstr &MI);

bool canSplitEdges(const ISA &X86,
                   llvm::ArrayRef<llvm::MachineBasicBlock *> From,
                   const llvm::MachineBasicBlock &To);

/// Returns a new block through which all of \p From now reach \p To.
llvm::MachineBasicBlock &
splitEdges(const ISA &X86, llvm::ArrayRef<llvm::MachineBasicBlock *> From,
           llvm::MachineBasicBlock &To);

bool isConditionalTailCall(const ISA &X86, const llvm::MachineInstr &MI);

/// Turns the conditional tail call \p MI into a branch to a block of its own,
/// where the flags are dead. Returns the tail call in that block.
llvm::MachineInstr &expandConditionalTailCall(const ISA &X86,
                                              llvm::MachineInstr &MI);

void expandConditionalTailCalls(const ISA &X86, llvm::MachineFunction &MF);

} // namespace backstop::x86

#endif // BACKSTOP_X86_BLOCKS_H
