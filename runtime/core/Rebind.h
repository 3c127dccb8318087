//===- Rebind.h - Replacing a library's functions ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_REBIND_H
#define BACKSTOP_CORE_REBIND_H

#include "core/Exports.h"

namespace backstop {

struct StandIn {
  const char *Name;
  uintptr_t Address;
  /// rebind() sets this to the library's own function, if it has one.
  uintptr_t Original = 0;
};

constexpr size_t MaxStandIns = 42;

/// Leads every reference to a function of \p Library to its stand-in, whether
/// the loader has bound it already or does so later. Calls within the library,
/// and interposers that come before it, stay as they are. Returns zero or an
/// error. Call it at start-up or from a constructor.
long rebind(const Exports &Library, StandIn *StandIns, size_t Count);

/// Returns a way to visit the modules that works in a child of fork too. libc
/// may have left its own locked there.
ModuleWalk chooseModuleWalk();

/// Is like rebind(), but may run while a library is being loaded. It can miss
/// a reference of that library's.
long rebindAtAnyTime(const Exports &Library, StandIn *StandIns, size_t Count,
                     ModuleWalk Walk);

} // namespace backstop

#endif // BACKSTOP_CORE_REBIND_H
