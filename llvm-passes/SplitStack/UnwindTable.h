//===- UnwindTable.h - Describe a frame on two stacks ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The canonical frame address stays on the data stack, so the rules for saved
// registers hold as they are. Three more rules give the return address and the
// caller's rsp, from the return stack, and the caller's r14, which is that
// address.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_UNWINDTABLE_H
#define BACKSTOP_SPLITSTACK_UNWINDTABLE_H

#include "X86/ISA.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace llvm {
class MCCFIInstruction;
} // namespace llvm

namespace backstop::splitstack {

/// Follows the rewriting of a function's blocks, in the order of their layout.
class UnwindTable {
public:
  using Position = llvm::MachineBasicBlock::iterator;

  /// Reads the rules that \p MF has for one stack.
  UnwindTable(const x86::ISA &X86, llvm::MachineFunction &MF);

  /// \p Bias is by how much r14 exceeds the data stack pointer. It is zero
  /// where rsp is that pointer.
  void enterBlock(llvm::MachineBasicBlock &MBB, bool OnData, int64_t Bias,
                  bool IsAnchored);
  /// Replaces the rule \p MI if it locates the frame.
  void translate(llvm::MachineInstr &MI, int64_t Bias);

  // These describe what has happened just before \p Where.
  void noteR14Moved(Position Where, int64_t Distance);
  void noteToggle(Position Where);
  /// The return address is at \p Reg or, if \p IsAnchored, where that points.
  void noteReturnStack(Position Where, llvm::MCRegister Reg, bool IsAnchored);

private:
  /// Where the canonical frame address is.
  struct Rule {
    llvm::MCRegister Base;
    int64_t Offset;
  };

  bool apply(const llvm::MachineInstr &MI, Rule &To) const;
  Rule translated(int64_t Bias) const;
  void describe(Position Where, Rule New);
  void emit(Position Where, const llvm::MCCFIInstruction &What);
  unsigned dwarfNumberOf(llvm::MCRegister Reg) const;

  const x86::ISA &X86;
  llvm::MachineFunction &MF;
  /// By block number, for one stack.
  std::vector<Rule> AtStart;

  llvm::MachineBasicBlock *Block = nullptr;
  bool OnData = false;
  Rule Original = {}, Described = {};
  llvm::MCRegister ReturnStack;
  bool Anchored = false;
};

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_UNWINDTABLE_H
