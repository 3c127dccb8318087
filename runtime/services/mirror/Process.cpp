//===- Process.cpp - What the mirror's users keep for a process -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Process.h"
#include "core/Print.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"

#include <limits.h>

using namespace backstop;

Sealed<ProcessState> backstop::Process;

/// Not sealed, because a sandbox may forbid mprotect by the time of exit.
BACKSTOP_ALWAYS_WRITTEN static bool KeyDeleted;

// Definitions, since gold resolves a hidden weak reference to the load address.
__attribute__((weak)) void __backstop_thread_started() {}
__attribute__((weak)) void __backstop_thread_ending(bool) {}

static bool hasKey() {
  return Process->HasKey && !__atomic_load_n(&KeyDeleted, __ATOMIC_RELAXED);
}

/// The mirror's part is put off to the last round, because other keys'
/// destructors may be protected code, which would bring the pages back.
static void onThreadExit(void *Value) {
  __backstop_thread_destructing();
  if (!Process->HasMirror)
    return;
  uintptr_t Round = reinterpret_cast<uintptr_t>(Value);
  const bool IsLastRound =
      Round >= PTHREAD_DESTRUCTOR_ITERATIONS ||
      pthread_setspecific(Process->Key, reinterpret_cast<void *>(Round + 1));
  __backstop_thread_ending(IsLastRound);
  if (!IsLastRound)
    return;
  releaseThreadShadow();
  forgetOrigin(ThreadDepth);
}

void backstop::finishStartUp(ProcessState &State) {
  if (!State.HasKey)
    State.HasKey = !pthread_key_create(&State.Key, onThreadExit);
  Process.seal();
  if (!Process->HasKey)
    warn("no pthread key is left, so threads keep their shadow memory");
}

bool backstop::releaseAtThreadExit() {
  // glibc allocates the storage for later keys, and a signal may have
  // interrupted its allocator.
  constexpr pthread_key_t PreallocatedKeys = 32;
  if (!hasKey() || (Process->Key >= PreallocatedKeys && mayBeInSignalHandler()))
    return false;
  return !pthread_setspecific(Process->Key, reinterpret_cast<void *>(1));
}

void __backstop_shadowstack_set_successors(Successors Found) {
  Process.unseal().Next = Found;
  Process.seal();
}

Successors __backstop_shadowstack_successors() { return Process->Next; }

/// The key must not outlive its destructor's code. Only a library with its own
/// copy of the runtime is ever unloaded; elsewhere this runs at exit.
__attribute__((destructor(101))) static void deleteKey() {
  if (!hasKey())
    return;
  __atomic_store_n(&KeyDeleted, true, __ATOMIC_RELAXED);
  pthread_key_delete(Process->Key);
}
