//===- Process.h - glibc's private names for the process's state *- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_GLIBC_PROCESS_H
#define BACKSTOP_OS_GLIBC_PROCESS_H

#include "base/Base.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

extern "C" {
// NOLINTBEGIN(bugprone-dynamic-static-initializers): these are declarations.
extern char **__environ;
extern void *__libc_stack_end;
// NOLINTEND(bugprone-dynamic-static-initializers)
int __register_atfork(void (*Prepare)(), void (*Parent)(), void (*Child)(),
                      void *Module);
int __clone(int (*Body)(void *), void *Stack, int Flags, void *Argument, ...);
}

/// This names a function that a mechanism may define in libc's place.
#define BACKSTOP_LIBC_REGISTER_FORK_HANDLERS __register_atfork

namespace backstop::libc {

/// This is the type of the resource in the declaration of prlimit.
using LimitResource = __rlimit_resource;

/// This names the loader's quick search for the module that holds an address.
/// glibc has it from 2.35.
constexpr char FindObjectName[] = "_dl_find_object";

/// This names the function behind pthread_atfork.
constexpr char RegisterForkHandlersName[] = "__register_atfork";

/// Reaches libc's clone even in a static program that defines that name.
static constexpr auto &Clone = __clone;

/// Returns `environ`, by a name that a program cannot take for itself. It is
/// null until libc has started: a shared libc sets it in its constructor, and a
/// static one at once.
BACKSTOP_INLINE char **&environment() { return __environ; }

/// Returns the environment that the kernel passed, even before libc has
/// started.
BACKSTOP_INLINE char **initialEnvironment() {
  // The loader leaves __libc_stack_end at the argument count, which is followed
  // by the arguments, a null and the environment.
  auto *Count = static_cast<uintptr_t *>(__libc_stack_end);
  return reinterpret_cast<char **>(Count + 1 + *Count + 1);
}

/// Whether the process is known never to have had a second thread.
BACKSTOP_INLINE bool isSingleThreaded() { return __libc_single_threaded; }

/// The variable behind that, for code that may not be relocated.
BACKSTOP_INLINE char &singleThreadedFlag() { return __libc_single_threaded; }

/// Does the work of pthread_atfork. The handlers stay until \p Module is
/// unloaded, or for good if that is null.
BACKSTOP_INLINE int registerForkHandlers(void (*Prepare)(), void (*Parent)(),
                                         void (*Child)(),
                                         void *Module = nullptr) {
  return __register_atfork(Prepare, Parent, Child, Module);
}

/// Returns the ID that libc has recorded for the calling thread. A child of
/// vfork finds its parent's.
inline int recordedThreadId() {
  clockid_t Clock = 0;
  pthread_getcpuclockid(pthread_self(), &Clock);
  return ~(Clock >> 3);
}

/// glibc allocates the storage for all but this many pthread keys.
constexpr pthread_key_t PreallocatedKeys = 32;

/// These bytes above the thread pointer lie in `__glibc_unused2`, which glibc
/// keeps only because the size of the header is part of its ABI.
constexpr intptr_t SpareDescriptorOffset = 0x200, SpareDescriptorSize = 0x80;

} // namespace backstop::libc

#endif // BACKSTOP_OS_GLIBC_PROCESS_H
