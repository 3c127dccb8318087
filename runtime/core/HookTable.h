//===- HookTable.h - Numbered functions in sealed memory --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A table lies in its owner's sealed state. Each copy of the runtime in the
// process may add to it, so it continues in sealed pages of its own when it is
// full. Reading it takes no lock.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_HOOKTABLE_H
#define BACKSTOP_CORE_HOOKTABLE_H

#include "base/Base.h"

namespace backstop {

using AnyFunction = void();

/// Tells whether a function belongs to a module that is being unloaded.
using IsUnloading = bool(uintptr_t Function);

/// It starts as zeroes. Those who change it exclude each other.
class HookTable {
public:
  /// Returns the next function that has \p Number, and moves \p Index past it.
  /// Returns null if there is no other.
  AnyFunction *next(uint8_t Number, unsigned &Index) const;

  bool hasAny(IsUnloading *Matches) const;

  /// Adds \p Function under \p Number, which is not zero, unless it is there.
  void add(uint8_t Number, AnyFunction *Function);
  void remove(IsUnloading *Matches);

private:
  static constexpr unsigned Capacity = 192;

  /// Runs \p Change while \p Part, which is this table or continues it, is
  /// writable.
  template <typename Function> void change(HookTable &Part, Function Change);

  HookTable *More;
  /// All entries from this index on are free.
  unsigned End;
  /// The number of a free entry is zero.
  uint8_t Numbers[Capacity];
  AnyFunction *Functions[Capacity];
};

} // namespace backstop

#endif // BACKSTOP_CORE_HOOKTABLE_H
