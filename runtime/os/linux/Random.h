//===- Random.h - Random numbers for secrets --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Draws one seed from the kernel and stretches it. Whoever sees a whole output
// can work out the others, so secrets that must stand alone get a generator
// each.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_RANDOM_H
#define BACKSTOP_OS_LINUX_RANDOM_H

#include "base/Base.h"

namespace backstop {

class Random {
public:
  uint64_t next();

private:
  uint64_t Seed = 0;
};

} // namespace backstop

#endif // BACKSTOP_OS_LINUX_RANDOM_H
