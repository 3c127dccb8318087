//===- Records.h - The format of function records ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For each function and mechanism, the compiler writes a record of what it did
// to BACKSTOP_RECORDS_SECTION. The verifier reads them. Objects store every
// number here, so add to them, but never change or reuse one.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_RECORDS_H
#define BACKSTOP_ABI_RECORDS_H

#include "abi/Mechanisms.h"
#include "abi/Response.h"

namespace backstop {

/// This version promises that a block which cannot be left ends in a trap.
constexpr uint8_t RecordVersion = 2;

/// A record as it is stored, in little-endian order.
///
/// The records for each section of code follow a header of the same size. Its
/// Address is that of the section, or 0 if the linker discarded the section,
/// and its other fields are 0.
struct StoredRecord {
  uint8_t Version;
  /// The mechanism's number, as recordNumberOf() gives it.
  uint8_t Owner;
  /// One of that mechanism's outcomes.
  uint8_t Outcome;
  /// The bits of responseFlags(), and the mechanism's own.
  uint8_t Flags;
  /// The function's size, or 0 if it is split over several sections.
  uint32_t Size;
  uint64_t Address;
};
static_assert(sizeof(StoredRecord) == 16);

/// The outcomes that mean the same for every mechanism. A smaller number says
/// that the mechanism was applied, and a larger one that it could not be.
namespace outcome {
constexpr uint8_t OptOutAttribute = 6;
constexpr uint8_t OptOutMacro = 7;
constexpr uint8_t OptOutIgnoreList = 8;
constexpr uint8_t Naked = 9;
/// The function is in a section of a kernel that allows no instrumentation.
constexpr uint8_t NoInstr = 12;

constexpr bool isApplied(uint8_t Outcome) { return Outcome < OptOutAttribute; }
} // namespace outcome

/// A function that has neither of these flags aborts on a violation.
constexpr uint8_t TrapsFlag = 1 << 0, RecoversFlag = 1 << 1;

constexpr uint8_t flagIf(bool IsSet, uint8_t Flag) { return IsSet ? Flag : 0; }

constexpr uint8_t responseFlags(Response How) {
  return flagIf(How == Response::Trap, TrapsFlag) |
         flagIf(How == Response::Recover, RecoversFlag);
}

namespace shadowstack {

enum class Outcome : uint8_t {
  /// The return address is saved to the shadow stack.
  Shadow = 1,
  /// The return address is kept in a register.
  Register = 2,
  /// It is saved to the shadow stack only on the paths that need that.
  ShrinkWrapped = 3,
  /// The check is elided, as nothing can write a return address.
  CannotWrite = 4,
  /// The check is elided, as the function has no exit.
  NeverReturns = 5,
  OptOutAttribute = outcome::OptOutAttribute,
  OptOutMacro = outcome::OptOutMacro,
  OptOutIgnoreList = outcome::OptOutIgnoreList,
  Naked = outcome::Naked,
  /// The function is an interrupt handler.
  Interrupt = 10,
  /// The function uses __builtin_eh_return.
  EHReturn = 11,
  NoInstr = outcome::NoInstr,
};

namespace flag {
/// The function tests on entry whether its thread has a shadow stack.
constexpr uint8_t ThreadCheck = 1 << 2;
// Each of the others stands for the option of that name.
constexpr uint8_t Traditional = 1 << 3;
constexpr uint8_t Overwrite = 1 << 4;
constexpr uint8_t Jump = 1 << 5;
constexpr uint8_t CallSite = 1 << 6;
constexpr uint8_t Zero = 1 << 7;
} // namespace flag

} // namespace shadowstack

namespace splitstack {

enum class Outcome : uint8_t {
  /// The function has a native entry too, so any code may call it.
  TwoEntries = 1,
  /// Only protected code can reach the function.
  OneEntry = 2,
  OptOutAttribute = outcome::OptOutAttribute,
  OptOutMacro = outcome::OptOutMacro,
  OptOutIgnoreList = outcome::OptOutIgnoreList,
  Naked = outcome::Naked,
  /// The function has, or calls into, an unusual calling convention.
  Convention = 10,
  /// The function saves or switches its own stack and registers.
  MovesStack = 11,
};

namespace flag {
/// Range checks keep the function's accesses out of the return stacks.
constexpr uint8_t Isolated = 1 << 2;
/// The function saves the return stack's pointer where it can find it again.
constexpr uint8_t Anchored = 1 << 3;
// These two stand for the values of -backstop-splitstack-toggles.
constexpr uint8_t PlacedToggles = 1 << 4;
constexpr uint8_t ConservativeToggles = 1 << 5;
/// Range checks keep only its writes out. Isolated is then not set.
constexpr uint8_t WritesIsolated = 1 << 6;
} // namespace flag

} // namespace splitstack

namespace xom {

enum class Outcome : uint8_t {
  /// The function's reads have range checks.
  Checked = 1,
  /// The function relies on protection keys alone.
  KeysAlone = 2,
  OptOutAttribute = outcome::OptOutAttribute,
  OptOutMacro = outcome::OptOutMacro,
  OptOutIgnoreList = outcome::OptOutIgnoreList,
  Naked = outcome::Naked,
  NoInstr = outcome::NoInstr,
};

namespace flag {
// A function that has neither of these two flags asks for checks and keys.
constexpr uint8_t ChecksOnly = 1 << 2;
constexpr uint8_t KeysOnly = 1 << 3;
/// Bits 4 and 5 hold the value of -fsanitize-xom-opt.
constexpr uint8_t level(uint8_t Level) { return Level << 4; }
/// The checks test for both ends of the code.
constexpr uint8_t TwoSided = 1 << 6;
/// The checks use the program's own bound and handler.
constexpr uint8_t Freestanding = 1 << 7;
} // namespace flag

} // namespace xom

namespace diversify {

enum class Outcome : uint8_t {
  BlocksPermuted = 1,
  /// The function is moved, or left in its own section, as a whole.
  Whole = 2,
  /// The function is a trampoline that hides another one's address.
  Trampoline = 3,
  OptOutAttribute = outcome::OptOutAttribute,
  OptOutMacro = outcome::OptOutMacro,
  OptOutIgnoreList = outcome::OptOutIgnoreList,
};

namespace flag {
/// The return address is encrypted while the function runs.
constexpr uint8_t Encrypted = 1 << 2;
/// The return address lies beside a decoy.
constexpr uint8_t Decoy = 1 << 3;
/// No pointer leads to the function.
constexpr uint8_t NoPointer = 1 << 4;
/// The user gave the function a section, so the linker does not move it.
constexpr uint8_t OwnSection = 1 << 5;
} // namespace flag

} // namespace diversify

} // namespace backstop

#endif // BACKSTOP_ABI_RECORDS_H
