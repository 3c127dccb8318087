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
  uintptr_t Addresses[OperatorCount];
};
} // namespace

/// The page is left untouched unless there is a replacement.
BACKSTOP_SEALED_AT_START_UP static Sealed<Replacements> Found;
BACKSTOP_ALWAYS_WRITTEN static bool IsSealed, HasAny;

/// Fills in \p Result, and returns whether any operator has a replacement.
static bool lookUp(Replacements &Result) {
  bool IsPastOurs = false, Any = false;
  bool IsDecided[OperatorCount] = {};
  Exports::firstWhere([&](const Exports &Each) {
    const bool IsCandidate = IsPastOurs && !Each.find("malloc");
    IsPastOurs |= Each.segmentOf(reinterpret_cast<void *>(lookUp)) != nullptr;
    for (size_t I = 0; IsCandidate && I < OperatorCount; ++I) {
      if (IsDecided[I] || !Each.find(Names[I]))
        continue;
      IsDecided[I] = true;
      // The C++ library's own operators replace nothing.
      if (!Each.find("_ZSt15get_new_handlerv")) {
        Result.Addresses[I] = Each.addressOf(Names[I]);
        Any = true;
      }
    }
    return false;
  });
  return Any;
}

__attribute__((preserve_most)) uintptr_t libraryOperator(Operator Which) {
  if (IsSealed)
    return Found->Addresses[size_t(Which)];
  Replacements Now = {};
  lookUp(Now);
  return Now.Addresses[size_t(Which)];
}

bool hasLibraryOperators() {
  Replacements Now;
  return IsSealed ? HasAny : lookUp(Now);
}

void sealLibraryOperators() {
  HasAny = lookUp(Found.initialize());
  setWritable(&Found, sizeof(Found), false);
  IsSealed = true;
}

} // namespace backstop::heap
