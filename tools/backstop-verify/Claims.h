//===- Claims.h - What the function records say -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A record is the compiler's claim, and only tells the checks what to look for.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_CLAIMS_H
#define BACKSTOP_VERIFY_CLAIMS_H

#include "abi/Records.h"

#include <cstdint>
#include <optional>

namespace backstop::verify {

/// The mechanisms that write records, in the order of the report.
constexpr Mechanism CheckedMechanisms[] = {
    Mechanism::ShadowStack, Mechanism::SplitStack, Mechanism::XOM,
    Mechanism::Diversify};

/// Returns the mechanism that has the number \p Owner in records.
constexpr std::optional<Mechanism> mechanismNumbered(uint8_t Owner) {
  for (Mechanism M : CheckedMechanisms)
    if (recordNumberOf(M) == Owner)
      return M;
  return std::nullopt;
}

#define BACKSTOP_MECHANISM(Id, Name, Record)                                   \
  static_assert((Record) == 0 || mechanismNumbered(Record) == Mechanism::Id,   \
                "the verifier would refuse the records of " Name);
#include "abi/Mechanisms.def"

struct Claim {
  uint8_t Outcome = 0;
  uint8_t Flags = 0;

  template <typename Enum> bool is(Enum What) const {
    return Outcome == static_cast<uint8_t>(What);
  }
  bool has(uint8_t Flag) const { return Flags & Flag; }
};

/// Whether \p Said, a claim of the split stack's, includes range checks.
inline bool claimsIsolation(Claim Said) {
  return Said.has(splitstack::flag::Isolated |
                  splitstack::flag::WritesIsolated);
}

/// Whether \p M has the outcome \p Number.
constexpr bool isKnownOutcome(Mechanism M, uint8_t Number) {
  auto IsAmong = [&](auto LastApplied, auto LastSkipped) {
    return outcome::isApplied(Number) ? Number && Number <= uint8_t(LastApplied)
                                      : Number <= uint8_t(LastSkipped);
  };
  switch (M) {
  case Mechanism::ShadowStack:
    return IsAmong(shadowstack::Outcome::NeverReturns,
                   shadowstack::Outcome::NoInstr);
  case Mechanism::SplitStack:
    return IsAmong(splitstack::Outcome::OneEntry,
                   splitstack::Outcome::MovesStack);
  case Mechanism::XOM:
    return IsAmong(xom::Outcome::KeysAlone, xom::Outcome::Naked) ||
           Number == outcome::NoInstr;
  case Mechanism::Diversify:
    return IsAmong(diversify::Outcome::Trampoline,
                   diversify::Outcome::OptOutIgnoreList);
  default:
    return false;
  }
}

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_CLAIMS_H
