//===- Init.cpp - Start-up of the mirror ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A process may hold several copies of the runtime. Each starts up once, from a
// constructor or from a call that comes before it. They share the mirror, and
// each has its own pthread key.
//
//===----------------------------------------------------------------------===//

#include "core/Options.h"
#include "core/Print.h"
#include "os/Lock.h"
#include "os/Random.h"
#include "os/glibc/Process.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/Module.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

const bool backstop::HasOwnRuntime = true;

long backstop::mapOwnStack() {
  provideBase();
  const uintptr_t Origin = processOrigin();
  const auto Here = uintptr_t(__builtin_frame_address(0));
  ThreadWords &Words = claimThreadWords();
  if (!Words.OwnStack.empty())
    return 0;
  Range Stack = findStackInDescriptor();
  long Error = 0;
  if (!Stack.empty())
    Error = mapStack(Origin, Stack);
  else if (Stack = mainStackBelow(Origin, stackTop()); Stack.contains(Here))
    Error = mapMainStack(Origin, stackTop());
  else {
    Stack = {};
    Error = mapWindow(Origin, windowAround(Here));
  }
  if (Error)
    return Error;
  // A signal handler that comes in before this does the same work again, which
  // is harmless.
  Words.Window = NoWindow;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  Words.OwnStack.Start = Stack.Start;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  Words.OwnStack.End = Stack.End;
  return 0;
}

__attribute__((noinline)) static void prepareThreadExit() {
  resetThreadWordsAtExit(processOrigin());
  releaseAtThreadExit();
}

void backstop::adoptThread() {
  if (long Error = mapOwnStack())
    __backstop_mirror_fail_v1(Error, uintptr_t(__builtin_frame_address(0)));
  // libc is called only now, since it may call a protected malloc.
  prepareThreadExit();
  if (Process->CatchesFaults)
    unblockFaults();
  else
    catchFaultsIfSlotsGrow();
  forgetOrigin(MappingDepth);
}

[[noreturn]] static void reportNoMirror(long Error) {
  fatal("shadow-setup-failed",
        "cannot map the shadow mirror: %s\nHINT: raise ulimit -v or "
        "vm.max_map_count, or have the sandbox allow mmap",
        describeError(Error));
}

/// Returns zero or an error.
__attribute__((noinline)) static long findMirror(bool PrefersWhole) {
  const bool HasThreads = !libc::isSingleThreaded();
  ObtainedMirror Found = {askForBase(), 0};
  if (!isOrigin(Found.Origin))
    Found = obtainMirror({PrefersWhole, HasThreads, Random().next() | 1});
  if (Found.Error == -EBUSY)
    currentOrigin(); // Stops before any protected hook can use that base.
  if (!Found.Origin)
    return Found.Error;
  MirrorHeader &Header = headerOf(Found.Origin);
  Header.HasOlderThreads &= HasThreads;
  if (Found.Error || Header.HasOlderThreads) {
    ProcessState &State = Process.unseal();
    State.RecordedOrigin = Found.Origin;
    State.BaseError = Found.Error;
  }
  return 0;
}

__attribute__((noinline)) static bool hasWholeMirror() {
  return isWhole(processOrigin());
}

/// Held during start-up. That may call the program's hooks, which may come back
/// here.
BACKSTOP_ALWAYS_WRITTEN static Lock Starter;

static void startMirror(char **Envp, bool PrefersWhole) {
  if (Process->HasMirror)
    return;
  detectSegmentInstructions();
  const long Error = findMirror(PrefersWhole);
  forgetOrigin(ObtainDepth);
  initCommon(Envp);
  if (Error)
    reportNoMirror(Error);
  // One of the program's hooks may have started a thread, and so the runtime.
  if (Process->HasMirror)
    return;
  verbose(1, "shadow mirror: %s", hasWholeMirror() ? "whole" : "sparse");
  addCopyHooks();
  addOnDemandHooks();
  if (!hasWholeMirror())
    followRetiredAddresses();
  __atomic_store_n(&Process.unseal().HasMirror, true, __ATOMIC_RELEASE);
  Process.seal();
}

intptr_t __backstop_mirror_enter_v2(bool MayStart) {
  // libc has an environment once the loader has relocated the whole program. A
  // dlopen may yet fail and unload this code, so the pthread key has to wait.
  if (!Process->HasMirror && MayStart && ifRelocated(&libc::environment()) &&
      libc::environment() && !isReadingOptions())
    changeAlone(Starter, [] { startMirror(nullptr, /*PrefersWhole=*/false); });
  if (!__atomic_load_n(&Process->HasMirror, __ATOMIC_ACQUIRE))
    return 0;
  if (!threadWordsAt(threadWordsOffset()).Window)
    adoptThread();
  return threadWordsOffset();
}

static void start(char **Envp, bool PrefersWhole) {
  prefault(&Process);
  const bool WasFinished = Process->IsMirrorFinished;
  if (!WasFinished)
    changeAlone(Starter, [&] {
      startMirror(Envp, PrefersWhole);
      if (Process->IsMirrorFinished)
        return;
      startThreadWords(processOrigin());
      ProcessState &State = Process.unseal();
      State.IsMirrorFinished = true;
      finishStartUp(State);
    });
  if (!WasFinished || !threadWordsAt(threadWordsOffset()).Window)
    adoptThread();
}

void __backstop_mirror_start_v2(char **Envp) {
  start(Envp, /*PrefersWhole=*/false);
}

/// An emulator maps the slots of every stack at once.
__attribute__((noinline)) static bool growsSlotsOfMainStack() {
  const uintptr_t Origin = processOrigin();
  return !isWhole(Origin) && !headerOf(Origin).IsEmulated;
}

void __backstop_mirror_start_by_default_v2(char **Envp) {
  if (runsWithoutMirror())
    return;
  start(Envp, /*PrefersWhole=*/true);
  if (!Process->HasInterposers) {
    ProcessState &State = Process.unseal();
    State.HasInterposers = State.SeesMasks = true;
    Process.seal();
  }
  if (!Process->CatchesFaults && growsSlotsOfMainStack())
    catchFaults();
  forgetOrigin(ThreadDepth);
}
