//===- FastRandom.h - Quick random choices ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This generator is Wang Yi's wyrand. Only an addition depends on the previous
// draw, so the processor can work ahead. It is not cryptographic: a program
// shows a few bits of each draw, and secrets do not come from here.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_FASTRANDOM_H
#define BACKSTOP_MECHANISMS_FREEGUARD_FASTRANDOM_H

#include "os/Random.h"

namespace backstop::freeguard {

class FastRandom {
public:
  void seed() { State = Random().next(); }

  uint64_t next() {
    State += 0xa0761d6478bd642f;
    __uint128_t Product = __uint128_t(State) * (State ^ 0xe7037ed1a0b428db);
    return uint64_t(Product >> 64) ^ uint64_t(Product);
  }

  /// Returns a number from 0 to \p Count - 1.
  uint64_t below(uint64_t Count) { return __uint128_t(next()) * Count >> 64; }

private:
  uint64_t State;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_FASTRANDOM_H
