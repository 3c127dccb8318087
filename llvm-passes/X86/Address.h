//===- Address.h - A memory reference -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Holds what the five operands of an x86 memory reference say, as a value.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_ADDRESS_H
#define BACKSTOP_X86_ADDRESS_H

#include "llvm/MC/MCRegister.h"
#include <cstdint>

namespace llvm {
class MachineInstr;
class MachineOperand;
} // namespace llvm

namespace backstop::x86 {

/// Segment:Symbol+Offset(Base,Index,Scale)
struct Address {
  llvm::MCRegister Base;
  int64_t Offset = 0;
  llvm::MCRegister Segment = llvm::MCRegister();
  llvm::MCRegister Index = llvm::MCRegister();
  unsigned Scale = 1;
  /// An operand of some instruction. Its own offset does not count.
  const llvm::MachineOperand *Symbol = nullptr;

  /// The reference that starts at \p MI's operand \p First.
  static Address of(const llvm::MachineInstr &MI, unsigned First);

  bool isBasePlusOffset() const { return !Segment && !Index && !Symbol; }
  bool uses(llvm::MCRegister Reg) const { return Base == Reg || Index == Reg; }
  /// How far the address moves when \p Reg grows by one.
  int64_t weightOf(llvm::MCRegister Reg) const {
    return (Base == Reg ? 1 : 0) + (Index == Reg ? Scale : 0);
  }
  /// The same address, with \p New in place of \p Old.
  Address replacing(llvm::MCRegister Old, llvm::MCRegister New) const;
  /// Whether the two differ in their offsets at most.
  bool hasSameTerms(const Address &Other) const;
};

} // namespace backstop::x86

#endif // BACKSTOP_X86_ADDRESS_H
