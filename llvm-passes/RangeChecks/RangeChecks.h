//===- RangeChecks.h - Keep accesses out of a region ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Puts a comparison and a branch before each access that could reach a guarded
// region. This code knows nothing of what the region holds: a mechanism names
// it, and says which kinds of access to keep out.
//
// It rests on one fact of the layout. The region is a core with an inaccessible
// gap of 2 MiB on each side, so an address within Reach of one that has been
// checked, or accessed without a fault, is not in the core.
//
// Checks push and call, so the function must keep nothing in its red zone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_RANGECHECKS_H
#define BACKSTOP_RANGECHECKS_RANGECHECKS_H

#include "X86/Accesses.h"
#include "X86/Arithmetic.h"
#include "abi/RangeChecks.h"
#include "llvm/Support/Error.h"

namespace llvm {
class MachineBlockFrequencyInfo;
} // namespace llvm

namespace backstop::ranges {

/// Half of a gap, less room for the widest access. Objects rely on this: a
/// layout may widen its gaps, but not narrow them.
inline constexpr int64_t Reach = BACKSTOP_REACH - 4096;

struct Region {
  /// The symbol at the end of the upper gap. Without it, all that lies above
  /// the start takes the slow path.
  const char *Bound = nullptr;
  /// The symbol at the start of the lower gap. Without it, all that lies below
  /// the bound takes the slow path.
  const char *Start = nullptr;
  /// A variable that holds the distance between the two, if there are both.
  const char *Size = nullptr;
  /// Whether the region is placed at run time. Bound and Start then name
  /// variables that hold the addresses.
  bool IsMovable = false;
  /// Called with a suspect address in r10. It may return only if that is at
  /// least half a gap from the core, or if the access is excused. It keeps
  /// every register but r10 and the flags.
  llvm::StringRef SlowPath = {};
  /// An optional routine for a second core, called ahead of SlowPath. It also
  /// keeps r10.
  llvm::StringRef OtherSlowPath = {};
  /// An optional routine that adds the %gs base to r10. It keeps every other
  /// register but the flags.
  llvm::StringRef AddGSBase = {};
  /// In place of that, a variable that offsets from %gs must stay below, and
  /// the slow path for such offsets.
  const char *GSLimit = nullptr;
  llvm::StringRef GSSlowPath = {};

  bool GuardsReads = false;
  bool GuardsWrites = false;
  /// Whether stores fault in the core, so that one which has run proves its
  /// address safe.
  bool IsReadOnly = false;

  bool isTwoSided() const { return Start && Bound; }
  /// Whether the region lies above the data, as a kernel's code does.
  bool isOnTop() const { return !Bound; }
  /// The variable that a check compares with. If there is none, it compares
  /// with the address of Bound.
  const char *limitVariable() const {
    if (isTwoSided())
      return Size;
    return IsMovable ? Bound : nullptr;
  }
};

/// How far checks are optimised, as in the kR^X paper. Each level includes the
/// ones before it.
enum class Level : uint8_t {
  /// Compute each address, and save the flags around each check.
  Basic,
  SaveLiveFlags,
  CompareBase,
  /// Coalesce, hoist and schedule, and keep the limit in a register.
  Full,
};

struct Counts {
  /// The accesses of the guarded kinds, whether or not they need a check.
  unsigned Accesses = 0;
  unsigned Checks = 0;
  /// The checks that compute the whole address.
  unsigned Computed = 0;
  unsigned FlagSaves = 0;
};

struct Policy {
  Region Guarded;
  Level Effort = Level::Full;
  /// Picks the instructions whose accesses are to stay unchecked. Optional.
  llvm::function_ref<bool(const llvm::MachineInstr &)> IsExempt = nullptr;
  /// This is called only at Level::Full.
  llvm::function_ref<const llvm::MachineBlockFrequencyInfo &()> Frequencies;
};

/// Fails, and changes nothing, if an instruction cannot be classified.
llvm::Expected<Counts> insertChecks(const x86::ISA &X86,
                                    llvm::MachineFunction &MF,
                                    const Policy &Wanted);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_RANGECHECKS_H
