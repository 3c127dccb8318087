//===- LibraryOperators.cpp - Replacements in libraries -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/LibraryOperators.h"
#include "core/Exports.h"
#include "core/Sealed.h"

namespace backstop::heap {

constexpr size_t OperatorCount = size_t(Operator::Count);

/// These are in the order of the enumerators.
static constexpr const char *Names[OperatorCount] = {"_Znwm",
                                                     "_Znam",
                                                     "_ZnwmSt11align_val_t",
                                                     "_ZnamSt11align_val_t",
                                                     "_ZdlPv",
                                                     "_ZdaPv",
                                                     "_ZdlPvm",
                                                     "_ZdaPvm",
                                                     "_ZdlPvSt11align_val_t",
                                                     "_ZdaPvSt11align_val_t",
                                                     "_ZdlPvmSt11align_val_t",
                                                     "_ZdaPvmSt11align_val_t"};

namespace {
struct Replacements {
  bool IsKnown;
  uintptr_t Addresses[OperatorCount];
};
} // namespace

static Sealed<Replacements> Found;

static uintptr_t lookUp(const char *Name) {
  bool IsPastOurs = false;
  const Exports Next = Exports::firstWhere([&](const Exports &Each) {
    const bool IsCandidate = IsPastOurs && !Each.find("malloc");
    IsPastOurs |= Each.segmentOf(reinterpret_cast<void *>(lookUp)) != nullptr;
    return IsCandidate && Each.find(Name);
  });
  return Next.find("_ZSt15get_new_handlerv") ? 0 : Next.addressOf(Name);
}

__attribute__((preserve_most)) uintptr_t libraryOperator(Operator Which) {
  return Found->IsKnown ? Found->Addresses[size_t(Which)]
                        : lookUp(Names[size_t(Which)]);
}

bool hasLibraryOperators() {
  for (size_t I = 0; I < OperatorCount; ++I)
    if (libraryOperator(Operator(I)))
      return true;
  return false;
}

void sealLibraryOperators() {
  Replacements &Own = Found.unseal();
  for (size_t I = 0; I < OperatorCount; ++I)
    Own.Addresses[I] = lookUp(Names[I]);
  Own.IsKnown = true;
  Found.seal();
}

} // namespace backstop::heap
