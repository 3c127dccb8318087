//===- Isolation.h - What an isolated module guards -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The checks of formats and I/O vectors serve a whole module. They stop reads
// if any of its objects asks for that. The link decides it, so the answer is
// right before any constructor has run.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_ISOLATION_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_ISOLATION_H

#include "mechanisms/splitstack/Module.h"
#include "services/checks/Arguments.h"

#pragma GCC visibility push(hidden)

namespace backstop::splitstack {

/// This is defined only if the module has objects whose reads are isolated.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is a constant.
extern __attribute__((weak)) const bool IsolatesReads;

inline bool isForbidden(uintptr_t Address, PointerUse Use) {
  return (Use.Writes || &IsolatesReads) && isGuarded(Address);
}

/// Does the work of an isolated object's constructor.
void startIsolated(Response OnAccess, char **Envp);

} // namespace backstop::splitstack

#pragma GCC visibility pop

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_ISOLATION_H
