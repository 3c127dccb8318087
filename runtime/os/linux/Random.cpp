//===- Random.cpp - Random numbers for secrets ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Random.h"
#include "arch/x86_64/CPU.h"

#include <sys/auxv.h>

uint64_t backstop::Random::next() {
  if (!Seed && os::getRandom(&Seed, sizeof(Seed), /*MayBlock=*/false) < 0) {
    // Fall back on the random bytes that the kernel gave the process. libc
    // makes its stack canary and pointer guard of them, so they are mixed in a
    // way that reveals neither.
    uint64_t Words[2];
    copyBytes(Words, reinterpret_cast<void *>(getauxval(AT_RANDOM)), 16);
    Seed = Words[0] * (Words[1] | 1) + arch::cycleCount();
  }
  // This is the SplitMix64 generator.
  uint64_t Value = Seed += 0x9e3779b97f4a7c15;
  Value = (Value ^ (Value >> 30)) * 0xbf58476d1ce4e5b9;
  Value = (Value ^ (Value >> 27)) * 0x94d049bb133111eb;
  return Value ^ (Value >> 31);
}
