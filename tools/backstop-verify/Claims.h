//===- Claims.h - What the function records say -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The values of docs/architecture.md. A record is the compiler's claim, and
// only tells the checks what to look for.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_CLAIMS_H
#define BACKSTOP_VERIFY_CLAIMS_H

#include <cstdint>

namespace backstop::verify {

enum class Mechanism : uint8_t { ShadowStack = 1, XOM, SplitStack, Diversify };
constexpr unsigned NumMechanisms = 4;
constexpr Mechanism AllMechanisms[] = {Mechanism::ShadowStack,
                                       Mechanism::SplitStack, Mechanism::XOM,
                                       Mechanism::Diversify};

struct Claim {
  uint8_t Outcome = 0;
  uint8_t Flags = 0;

  bool has(uint8_t Flag) const { return Flags & Flag; }
};

/// Outcomes that all mechanisms share. Those from Naked on are not protectable.
enum : uint8_t { ByAttribute = 6, ByMacro, ByIgnoreList, Naked };

namespace shadowstack {
enum Outcome : uint8_t {
  Shadow = 1,
  Register,
  ByPath,
  CannotWrite,
  NeverReturns,
  Interrupt = 10,
  EHReturn
};
enum Flag : uint8_t {
  Traditional = 1 << 3,
  Overwrite = 1 << 4,
  Jump = 1 << 5,
  CallSite = 1 << 6,
  Zero = 1 << 7
};
} // namespace shadowstack

namespace xom {
enum Outcome : uint8_t { Checked = 1, Keys };
enum Flag : uint8_t { Freestanding = 1 << 7 };
} // namespace xom

namespace splitstack {
enum Outcome : uint8_t {
  TwoEntries = 1,
  OneEntry,
  RareConvention = 10,
  SwitchesStack
};
enum Flag : uint8_t { Isolated = 1 << 2, Anchored = 1 << 3 };
constexpr char SectionName[] = ".text.__backstop_split";
/// The size of a native entry that lies at the start of its function.
constexpr uint64_t NativeEntrySize = 16;
} // namespace splitstack

namespace diversify {
enum Outcome : uint8_t { InPieces = 1, Whole, Trampoline };
enum Flag : uint8_t {
  Encrypted = 1 << 2,
  Decoy = 1 << 3,
  NoPointer = 1 << 4,
  OwnSection = 1 << 5
};
constexpr char SectionName[] = ".text.__backstop_shuffled";
} // namespace diversify

constexpr bool isKnownClaim(uint8_t Owner, uint8_t Outcome) {
  auto IsAmong = [&](uint8_t LastProtected, uint8_t LastSkipped) {
    return (Outcome >= 1 && Outcome <= LastProtected) ||
           (Outcome >= ByAttribute && Outcome <= LastSkipped);
  };
  switch (Mechanism(Owner)) {
  case Mechanism::ShadowStack:
    return IsAmong(shadowstack::NeverReturns, shadowstack::EHReturn);
  case Mechanism::XOM:
    return IsAmong(xom::Keys, Naked);
  case Mechanism::SplitStack:
    return IsAmong(splitstack::OneEntry, splitstack::SwitchesStack);
  case Mechanism::Diversify:
    return IsAmong(diversify::Trampoline, Naked);
  }
  return false;
}

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_CLAIMS_H
