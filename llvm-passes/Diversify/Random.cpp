//===- Random.cpp - Choices that follow from the seed ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Random.h"
#include "Diversify/Request.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SipHash.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

Random::Random(const Function &F, StringRef Purpose) {
  uint8_t Seed[16] = {};
  support::endian::write64le(Seed, settingsOf(F).Seed);
  // The suffix that ThinLTO adds depends on paths.
  std::string Label = (F.getName().split(".llvm.").first + " " + Purpose).str();
  getSipHash_2_4_128(arrayRefFromStringRef(Label), Seed, Key);
}

uint64_t Random::operator()() {
  uint8_t In[8], Out[8];
  support::endian::write64le(In, Counter++);
  getSipHash_2_4_64(In, Key, Out);
  return support::endian::read64le(Out);
}
