//===- Lifetimes.h - Guessing how long an object will live ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where objects share a page, one survivor keeps the rest in quarantine. So
// those that are likely to die young get pages apart from the others. The first
// object on each page is the sample that the guess learns from.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_LIFETIMES_H
#define BACKSTOP_MECHANISMS_OSCAR_LIFETIMES_H

#include "mechanisms/oscar/Block.h"
#include "mechanisms/oscar/Config.h"

namespace backstop::oscar {

class Lifetimes {
public:
  static uint16_t keyOf(size_t Size, uintptr_t Caller) {
    // A wrapper of malloc is one site for many types, which differ in size.
    const uint64_t Site = Parameters->Predicts == Predictor::Site ? Caller : 0;
    return (Site + (alignUp(Size, heap::MinAlignment) << 40)) *
               0x9e3779b97f4a7c15 >>
           (64 - KeyBits);
  }

  /// Predicts the fate of a new object. Call it once for each, since it also
  /// advances the clock.
  bool diesYoung(uint16_t Key) {
    ++Clock;
    return 2 * Tallies[Key].Young > Tallies[Key].Born;
  }

  Birth noteBirth(uint16_t Key) {
    Tally &Own = Tallies[Key];
    if (++Own.Born == Memory) {
      Own.Born /= 2;
      Own.Young /= 2;
    }
    return {Key, now()};
  }

  void noteDeath(Birth Born) {
    Tally &Own = Tallies[Born.Key];
    if (uint16_t(now() - Born.Time) < Youth / Tick && Own.Young < Own.Born)
      ++Own.Young;
  }

private:
  static constexpr unsigned KeyBits = 10;
  /// Time is counted in ticks of this many allocations. An object dies young if
  /// it is freed within Youth allocations.
  static constexpr unsigned Tick = 256, Youth = 4096;
  /// A tally is halved after this many samples, so that old ones fade.
  static constexpr unsigned Memory = 128;

  struct Tally {
    uint8_t Born, Young;
  };

  uint16_t now() const { return Clock / Tick; }

  uint32_t Clock;
  Tally Tallies[1 << KeyBits];
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_LIFETIMES_H
