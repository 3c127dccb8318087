//===- Facts.h - What is known of the registers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The abstract state from which checks are found needless. Each fact bounds the
// distance between a sum of registers and an origin.
//
// Only machine code is believed. Nothing is known of a value that comes from
// memory, so nothing survives a spill and its reload, nor a call, whose callee
// may spill any register.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_FACTS_H
#define BACKSTOP_RANGECHECKS_FACTS_H

#include "X86/Arithmetic.h"
#include "llvm/ADT/SmallVector.h"

namespace backstop::ranges {

struct Machine {
  const x86::ISA &X86;

  /// How far above the module's variables there is sure to be no core.
  int64_t RoomAboveData;
  /// Whether the program has no say in the base of %gs.
  bool IsGSBaseFixed;
};

/// Whether nothing is known after \p MI, whatever it defines.
bool forgetsEverything(const x86::ISA &X86, const llvm::MachineInstr &MI);

class Facts {
public:
  explicit Facts(const Machine &M) : M(&M) {}

  /// Whether an access at \p A needs no check.
  bool covers(const x86::Address &A) const;
  /// The range of \p Reg's value.
  std::optional<x86::Interval> valueOf(llvm::MCRegister Reg) const;

  /// Notes that \p A has passed a check, or has been written.
  void noteSafe(const x86::Address &A);
  /// Notes that \p A was covered, and has been accessed without a fault.
  void noteAccessed(const x86::Address &A);
  /// Applies the changes that \p MI makes to the registers.
  void step(const llvm::MachineInstr &MI);

  /// Keeps what also holds in \p Other, and returns whether anything changed.
  /// \p Widen gives up on whatever is still growing.
  bool meet(const Facts &Other, bool Widen);

private:
  enum class Origin : uint8_t {
    /// The number zero.
    Zero,
    /// An address that is at least Reach away from the region's core.
    Safe,
    /// One of the module's variables. It is safe, and no part of the core lies
    /// close above it.
    Data,
    /// An address that is settled at load time, and may lie anywhere.
    Fixed,
  };

  struct Fact {
    /// The offset of this sum is always zero.
    x86::Address Sum;
    Origin From;
    x86::Interval Distance;
  };
  using FactList = llvm::SmallVector<Fact, 4>;
  using Range = std::optional<x86::Interval>;

  Range lookUp(const x86::Address &Sum, Origin From) const;
  Range distanceOf(llvm::MCRegister Reg, Origin From) const;
  Range distanceOf(const llvm::MachineOperand &Symbol, Origin From) const;
  Range distance(const x86::Address &A, Origin From) const;
  Range fixedDistance(const x86::Address &A) const;
  bool isNearSafe(const x86::Address &A) const;

  void deriveFromSum(llvm::MCRegister Result, const x86::Address &Sum,
                     FactList &Out) const;
  void derive(const llvm::MachineInstr &MI, FactList &Out) const;
  void add(Fact New);

  const Machine *M;
  FactList Known;
};

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_FACTS_H
