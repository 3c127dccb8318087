//===- Mechanisms.h - The names and numbers of mechanisms -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_MECHANISMS_H
#define BACKSTOP_ABI_MECHANISMS_H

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

} // namespace backstop

#endif // BACKSTOP_ABI_MECHANISMS_H
