//===- Interface.h - What modules call in the runtime -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points of libbackstop-rt that the small archives call. Those
// archives may be linked against the shared runtime, so they can use nothing
// else of it. Instrumented code does not call these itself.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_INTERFACE_H
#define BACKSTOP_SPLITSTACK_INTERFACE_H

#include "checks/Interface.h"

/// Sets the process up, once, and returns the mirror's origin. Any thread may
/// call it. Code that start-up itself has called may get zero instead. \p Envp
/// is as for initCommon().
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_start_v1(char **Envp);

// The next two are safe in a signal handler, on any thread, and need no
// relocation.

/// Zero before start-up.
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_mirror_origin_v1();

/// False before start-up, and for what lies between the mirror's pieces.
BACKSTOP_EXPORT bool __backstop_splitstack_is_in_mirror_v1(uintptr_t Address);

/// Stops the process unless range checks can guard the mirror.
BACKSTOP_EXPORT void __backstop_splitstack_require_whole_mirror_v1();

BACKSTOP_EXPORT backstop::ReportFunction __backstop_splitstack_report_access_v1;

#endif // BACKSTOP_SPLITSTACK_INTERFACE_H
