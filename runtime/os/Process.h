//===- Process.h - Processes and their limits -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// os/Error.h says how these functions fail.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_PROCESS_H
#define BACKSTOP_OS_PROCESS_H

#include "os/Error.h"

#include <sys/resource.h>

namespace backstop::os {

BACKSTOP_INLINE int processId();

/// Whether \p Thread shares the caller's memory, or the kernel will not tell.
BACKSTOP_INLINE bool mayShareMemoryWith(int Thread);

/// Whether Valgrind, qemu-user or gVisor stands between the process and the
/// kernel. Each keeps a record of the address space, so huge mappings are slow
/// or refused there, and no mapping grows by itself.
BACKSTOP_INLINE bool isEmulated();

/// Whether a seccomp filter is in force, or the kernel will not tell.
BACKSTOP_INLINE bool hasCallFilter();

/// Ends every thread of the process, without running exit handlers.
BACKSTOP_INLINE void exitProcess(int Status);

/// Replaces the program. It returns only if it fails.
BACKSTOP_INLINE long execute(const char *Path, const char *const *Argv,
                             const char *const *Envp);

/// Runs \p Body in a new process that borrows this memory and this stack, as
/// after vfork. Returns the child's ID once it has ended or called execute().
/// The child sends no signal when it ends.
BACKSTOP_INLINE long runInChild(void (*Body)(void *), void *Argument);

/// Waits for a child to end, and discards its status.
BACKSTOP_INLINE void reapChild(int Child);

/// Does the work of prlimit. A \p Process of zero is the calling one.
BACKSTOP_INLINE long changeLimit(int Process, int Resource, const rlimit *New,
                                 rlimit *Old);

/// Returns this process's limits on \p Resource, or \p Fallback for both if the
/// kernel will not tell.
BACKSTOP_INLINE rlimit getLimit(int Resource, rlim_t Fallback = RLIM_INFINITY);

/// Fills in a bit for each processor that the calling thread may run on.
BACKSTOP_INLINE long getAffinity(void *Bits, size_t Size);

} // namespace backstop::os

#include "os/linux/Process.inc"

#endif // BACKSTOP_OS_PROCESS_H
