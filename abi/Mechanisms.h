//===- Mechanisms.h - The names and numbers of mechanisms -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_MECHANISMS_H
#define BACKSTOP_ABI_MECHANISMS_H

#include "abi/Environment.h"
#include <stdint.h>

namespace backstop {

/// The values count from 0, so they can index a table. Objects store
/// recordNumberOf() instead.
enum class Mechanism : uint8_t {
#define BACKSTOP_MECHANISM(Id, Name, Record) Id,
#include "abi/Mechanisms.def"
};

inline constexpr Mechanism AllMechanisms[] = {
#define BACKSTOP_MECHANISM(Id, Name, Record) Mechanism::Id,
#include "abi/Mechanisms.def"
};

inline constexpr unsigned NumMechanisms =
    sizeof(AllMechanisms) / sizeof(Mechanism);

/// Returns the spelling of \p M in flags, ignore lists, remarks and reports.
constexpr const char *nameOf(Mechanism M) {
  constexpr const char *Names[] = {
#define BACKSTOP_MECHANISM(Id, Name, Record) Name,
#include "abi/Mechanisms.def"
  };
  return Names[static_cast<unsigned>(M)];
}

/// Returns the number of \p M in function records, or 0 if it writes none.
constexpr uint8_t recordNumberOf(Mechanism M) {
  constexpr uint8_t Numbers[] = {
#define BACKSTOP_MECHANISM(Id, Name, Record) Record,
#include "abi/Mechanisms.def"
  };
  return Numbers[static_cast<unsigned>(M)];
}

struct MechanismConflict {
  Mechanism Refused;
  Mechanism Other;
  /// Completes "not allowed with Other, which ...".
  const char *Why;
};

inline constexpr MechanismConflict MechanismConflicts[] = {
#define BACKSTOP_CONFLICT(Id, Other, Why)                                      \
  {Mechanism::Id, Mechanism::Other, Why},
#include "abi/Mechanisms.def"
};

struct MechanismImplication {
  Mechanism Named;
  Mechanism Implied;
};

inline constexpr MechanismImplication MechanismImplications[] = {
#define BACKSTOP_IMPLIES(Id, Other) {Mechanism::Id, Mechanism::Other},
#include "abi/Mechanisms.def"
};

/// Whether \p M works without the runtime library, where there may be none.
constexpr bool isRuntimeOptional(Mechanism M) {
#define BACKSTOP_RUNTIME_OPTIONAL(Id)                                          \
  if (M == Mechanism::Id)                                                      \
    return true;
#include "abi/Mechanisms.def"
  return false;
}

/// Whether \p M has a form for kernel code, which abi/Kernel.h describes.
constexpr bool hasKernelForm(Mechanism M) {
#define BACKSTOP_KERNEL_FORM(Id)                                               \
  if (M == Mechanism::Id)                                                      \
    return true;
#include "abi/Mechanisms.def"
  return false;
}

/// Whether \p M can protect code that runs in \p Where.
constexpr bool supports(Mechanism M, Environment Where) {
  return canLinkRuntime(Where) || hasKernelForm(M);
}

} // namespace backstop

#endif // BACKSTOP_ABI_MECHANISMS_H
