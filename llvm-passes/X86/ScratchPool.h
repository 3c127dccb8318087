//===- ScratchPool.h - Registers for inserted code ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Hands out registers after register allocation. When none is free, it parks
// one in the red zone, below where a call would push. So it may run out only
// where the function keeps nothing there: at its entry and exits, and anywhere
// in a function that makes calls.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_SCRATCHPOOL_H
#define BACKSTOP_X86_SCRATCHPOOL_H

#include "X86/Builder.h"

namespace backstop::x86 {

class ScratchPool {
public:
  ScratchPool(const ISA &X86, RegSet Free)
      : X86(X86), Free(Free), Busy(AllScratch & ~Free) {}

  llvm::MCRegister take(Builder &B) {
    RegSet Choice = Free ? Free : Busy;
    llvm::MCRegister Reg = X86.take(Choice);
    claim(B, Reg);
    return Reg;
  }

  /// Takes \p Reg and no other.
  void claim(Builder &B, llvm::MCRegister Reg) {
    assert(X86.setOf(Reg) && "the pool holds only scratch registers");
    if (Busy & X86.setOf(Reg)) {
      B.spill(Reg, parkingSlot(Parked.size()));
      Parked.push_back(Reg);
    }
    withhold(Reg);
  }

  /// Leaves \p Reg to the caller, who may overwrite it.
  void withhold(llvm::MCRegister Reg) {
    Free &= ~X86.setOf(Reg);
    Busy &= ~X86.setOf(Reg);
  }

  void restore(Builder &B) const {
    for (auto [Index, Reg] : llvm::enumerate(Parked))
      B.load(parkingSlot(Index), Reg);
  }

  int countFree() const { return llvm::popcount(Free); }
  bool isParked(llvm::MCRegister Reg) const {
    return llvm::is_contained(Parked, Reg);
  }

private:
  /// The first word of the red zone is left for a call's return address.
  Address parkingSlot(int64_t Index) const {
    static_assert((NumScratch + 1) * WordSize <= RedZoneSize,
                  "the red zone must have room for every scratch register");
    return {X86.RSP, -(Index + 2) * WordSize};
  }

  const ISA &X86;
  RegSet Free;
  RegSet Busy;
  llvm::SmallVector<llvm::MCRegister, 2> Parked;
};

} // namespace backstop::x86

#endif // BACKSTOP_X86_SCRATCHPOOL_H
