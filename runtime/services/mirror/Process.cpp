//===- Process.cpp - What the mirror's users keep for a process -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Process.h"
#include "core/Hooks.h"
#include "core/Print.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"

#include <limits.h>

using namespace backstop;

BACKSTOP_SEALED_AT_START_UP Sealed<ProcessState> backstop::Process;

/// This is not sealed, because a sandbox may forbid mprotect by the time of
/// exit.
BACKSTOP_ALWAYS_WRITTEN static bool IsTSDKeyDeleted;

static bool hasTSDKey() {
  return Process->HasTSDKey &&
         !__atomic_load_n(&IsTSDKeyDeleted, __ATOMIC_RELAXED);
}

/// The mirror's part is put off to the last round, because other keys'
/// destructors may be protected code, which would bring the pages back.
static void onThreadExit(void *Value) {
  for (auto *Run : hook::ThreadDestructing)
    Run();
  if (!Process->HasMirror)
    return;
  uintptr_t Round = reinterpret_cast<uintptr_t>(Value);
  const bool IsLastRound =
      Round >= PTHREAD_DESTRUCTOR_ITERATIONS ||
      pthread_setspecific(Process->TSDKey, reinterpret_cast<void *>(Round + 1));
  for (auto *Run : hook::ThreadEnding)
    Run(IsLastRound);
  if (!IsLastRound)
    return;
  releaseThreadShadow();
  forgetOrigin(ThreadDepth);
}

void backstop::finishStartUp(ProcessState &State) {
  if (!State.HasTSDKey)
    State.HasTSDKey = !pthread_key_create(&State.TSDKey, onThreadExit);
  Process.seal();
  if (!Process->HasTSDKey)
    warn("no pthread key is left, so threads keep their shadow memory");
}

bool backstop::hasMirror() { return Process->HasMirror; }

void backstop::startWithoutMirror() {
  addCopyHooks();
  ProcessState &State = Process.unseal();
  State.IsMirrorOptional = true;
  finishStartUp(State);
}

bool backstop::runsWithoutMirror() {
  return Process->IsMirrorOptional && !Process->HasMirror;
}

uintptr_t backstop::recordOrigin() {
  const uintptr_t Origin = processOrigin();
  Process.unseal().RecordedOrigin = Origin;
  Process.seal();
  return Origin;
}

bool backstop::releaseAtThreadExit() {
  // A key that is set already may be counting the rounds.
  return hasTSDKey() &&
         (pthread_getspecific(Process->TSDKey) ||
          setKeySafely(Process->TSDKey, reinterpret_cast<void *>(1)));
}

void __backstop_mirror_set_successors_v3(const Successors &Found) {
  Process.unseal().Next = Found;
  Process.seal();
}

const Successors *__backstop_mirror_successors_v3() { return &Process->Next; }

/// The key must not outlive its destructor's code. Only a library with its own
/// copy of the runtime is ever unloaded; elsewhere this runs at exit.
__attribute__((destructor(101))) static void deleteTSDKey() {
  if (!hasTSDKey())
    return;
  __atomic_store_n(&IsTSDKeyDeleted, true, __ATOMIC_RELAXED);
  pthread_key_delete(Process->TSDKey);
}
