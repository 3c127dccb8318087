//===- UnwindTable.h - Unwind rules for two stacks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The canonical frame address (CFA) lies on the return stack, because some
// unwinders take it for the caller's rsp whatever the rules say. What LLVM
// calls the CFA is the caller's r14. That and the saved registers are given by
// expressions, which follow r14 and read no memory where they can: a profiler's
// sample holds only the stack that rsp is on.
//
// Each rule is an escape, so LLVM does not repair it, and is repeated wherever
// it differs from the rule that comes before it in the layout.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_UNWINDTABLE_H
#define BACKSTOP_SPLITSTACK_UNWINDTABLE_H

#include "X86/ISA.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include <map>
#include <variant>

namespace backstop::splitstack {

/// Where the two stacks are, at some instruction.
struct StackPointers {
  /// Holds the data stack pointer plus Bias.
  llvm::MCRegister Data;
  int64_t Bias = 0;
  /// The data stack pointer's offset from the return address, if it is known.
  std::optional<int64_t> Offset;
  /// Points to the return address or, if IsAnchored, to a pointer to that.
  llvm::MCRegister Return;
  bool IsAnchored = false;
};

/// Follows the rewriting of a function's blocks, in the order of their layout.
class UnwindTable {
public:
  using Position = llvm::MachineBasicBlock::iterator;

  /// Reads the rules that \p MF has for one stack.
  UnwindTable(const x86::ISA &X86, llvm::MachineFunction &MF);

  /// Whether an anchored frame is to show the runtime's cancel_frame as its
  /// caller. That address has to be stored just below the return address.
  bool hasCancelFrame() const { return HasCancelFrame; }

  void enterBlock(llvm::MachineBasicBlock &MBB);
  /// Takes note of \p MI, one of LLVM's rules, and removes it.
  void consume(llvm::MachineInstr &MI);
  /// Makes the table right from \p Where on. If \p MayLag, a register that has
  /// just been saved or restored is no reason for a change.
  void describe(Position Where, const StackPointers &Now, bool MayLag = false);
  /// Describes a new block that lies at the function's end but runs before its
  /// prologue.
  void describeAsEntry(llvm::MachineBasicBlock &MBB);

private:
  /// The value of a register plus an offset, after further DWARF operations.
  struct Expression {
    unsigned Register = 0;
    int64_t Offset = 0;
    std::string Then;

    std::string encode(int64_t Addend = 0) const;
    bool operator==(const Expression &Other) const {
      return std::tie(Register, Offset, Then) ==
             std::tie(Other.Register, Other.Offset, Other.Then);
    }
  };
  /// What LLVM's rules say of the data stack.
  struct Frame {
    Expression Top;
    std::optional<Expression> RememberedTop;
    /// Where each register is saved: an offset from the top, or an encoded
    /// rule.
    std::map<unsigned, std::variant<int64_t, std::string>> Saved;
  };
  /// The encoded rules that differ from those at a function's entry, by column.
  using Row = std::map<unsigned, std::string>;

  bool apply(const llvm::MachineInstr &MI, Frame &To) const;
  Expression topOfFrame(const StackPointers &Now) const;
  Row rowFor(const StackPointers &Now, const Expression &Top,
             bool HasFrame) const;
  void change(Position Where, Row New, bool IsBody);
  unsigned numberOf(llvm::MCRegister Reg) const;

  const x86::ISA &X86;
  llvm::MachineFunction &MF;
  bool HasCancelFrame;
  /// The frame at the start of each block, indexed by its number.
  std::vector<Frame> AtStart;

  llvm::MachineBasicBlock *Block = nullptr;
  Frame Original;

  Row Described;
  /// What Described was made from, so that most instructions need no new one.
  std::tuple<Expression, llvm::MCRegister, bool> Basis;
  bool HasSameRegisters = false;
  /// The row of the function's body comes back after each epilogue and toggle.
  bool IsInBody = false;
  std::optional<Row> Remembered;
};

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_UNWINDTABLE_H
