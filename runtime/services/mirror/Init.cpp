//===- Init.cpp - Start-up of the mirror ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A process may hold several copies of the runtime. Each starts up once, from a
// constructor or from a call that comes before it. The first makes the mirror,
// and each has its own thread flag and pthread key.
//
//===----------------------------------------------------------------------===//

#include "core/Options.h"
#include "core/Print.h"
#include "os/Lock.h"
#include "os/Maps.h"
#include "os/Process.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Process.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Module.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"

using namespace backstop;

extern "C" {
/// It has no initial value, as GNU ld 2.40 cannot combine one with a program's
/// over-aligned thread-local data.
__attribute__((visibility("default"), tls_model("initial-exec"))) __thread char
    __backstop_shadowstack_thread_ready;

/// The name above may be bound to another copy's flag, while a module that was
/// loaded later, as with RTLD_DEEPBIND, tests this copy's.
extern __thread char __backstop_mirror_own_thread_ready
    __attribute__((alias("__backstop_shadowstack_thread_ready"),
                   visibility("hidden"), tls_model("initial-exec")));
}

const bool backstop::HasOwnRuntime = true;

/// How deep start-up's calls that handle the origin go.
static constexpr size_t StartUpDepth = 4096;

__attribute__((noinline)) static void startProcess() {
  uintptr_t Origin = currentOrigin();
  if (!Origin) {
    makeRoomForMirror();
    Origin = obtainMirror(!libc::isSingleThreaded());
    setCurrentOrigin(Origin, /*ByKernel=*/true);
  }
  if (Origin & HasOlderThreads)
    Process.unseal().OriginForOlderThreads = Origin;
}

__attribute__((noinline)) static void startThread() {
  if (!currentOrigin()) {
    if (!Process->OriginForOlderThreads)
      fatal("gs-in-use",
            "the %%gs base has been cleared, so this thread cannot find the "
            "mirror\nHINT: nothing in a process with protected code may set "
            "%%gs, or start threads behind libc's back before that code loads");
    setCurrentOrigin(Process->OriginForOlderThreads, /*ByKernel=*/false);
  }
  requireThreadShadow();
}

void backstop::adoptThread() {
  // A signal handler that comes in before the flag is set does the same work
  // again, which is harmless. libc is called only afterwards, since it may call
  // a protected malloc.
  startThread();
  forgetOrigin(ThreadDepth);
  // Volatile, or the compiler would take the two for one.
  *static_cast<volatile char *>(&__backstop_shadowstack_thread_ready) = 1;
  *static_cast<volatile char *>(&__backstop_mirror_own_thread_ready) = 1;
  releaseAtThreadExit();
}

/// Held during start-up. That may call the program's hooks, which may come back
/// here.
BACKSTOP_ALWAYS_WRITTEN static Lock Starter;

static void startMirror(char **Envp) {
  if (!Process->HasMirror) {
    detectSegmentInstructions();
    currentOrigin(); // Stops before any protected hook can use a foreign base.
    initCommon(Envp);
  }
  // One of the program's hooks may have started a thread, and so the runtime.
  if (Process->HasMirror)
    return;
  addStackHooks();
  startProcess();
  forgetOrigin(StartUpDepth);
  ProcessState &State = Process.unseal();
  State.Pid = os::processId();
  __atomic_store_n(&State.HasMirror, true, __ATOMIC_RELEASE);
  Process.seal();
}

bool __backstop_mirror_enter_v1(bool MayStart) {
  // libc has an environment once the loader has relocated the whole program. A
  // dlopen may yet fail and unload this code, so the pthread key has to wait.
  if (!Process->HasMirror && MayStart && ifRelocated(&libc::environment()) &&
      libc::environment() && !isReadingOptions())
    changeAlone(Starter, [] { startMirror(nullptr); });
  if (!__atomic_load_n(&Process->HasMirror, __ATOMIC_ACQUIRE))
    return false;
  adoptThread();
  return true;
}

void __backstop_mirror_start_v1(char **Envp) {
  const bool WasFinished = Process->IsMirrorFinished;
  if (!WasFinished)
    changeAlone(Starter, [&] {
      startMirror(Envp);
      if (Process->IsMirrorFinished)
        return;
      ProcessState &State = Process.unseal();
      State.IsMirrorFinished = true;
      finishStartUp(State);
    });
  if (!WasFinished || !__backstop_shadowstack_thread_ready)
    adoptThread();
}

void __backstop_mirror_start_by_default_v1(char **Envp) {
  if (!runsWithoutMirror())
    __backstop_mirror_start_v1(Envp);
}

void __backstop_mirror_note_unchecked_v1(const void *Code) {
  if (!Process->OriginForOlderThreads)
    return;
  Mapping Entry;
  char Name[256] = "a module";
  findMapping(reinterpret_cast<uintptr_t>(Code), Entry, Name, sizeof(Name));
  fatal("unprotected-threads",
        "%s has code without thread checks, and threads that are older than "
        "the shadow mirror could enter it\nHINT: recompile all of it with "
        "-fPIC",
        Name);
}

__attribute__((noinline)) static bool hasWholeMirror() {
  return !(currentOrigin() & IsWindowed);
}

long __backstop_mirror_prlimit_v1(pid_t Pid, int Resource, const void *New,
                                  void *Old) {
  long Error = os::changeLimit(Pid, Resource, static_cast<const rlimit *>(New),
                               static_cast<rlimit *>(Old));
  if (Error || Resource != RLIMIT_AS || !New)
    return Error;
  // A child is usually about to exec, which leaves the mirror behind.
  if ((Pid && Pid != Process->Pid) || os::processId() != Process->Pid)
    return 0;
  // Read back, because Old may be the same object as New.
  const rlimit Limit = os::getLimit(RLIMIT_AS);
  bool Exceeded = Limit.rlim_cur < MirrorSize && hasWholeMirror();
  forgetOrigin(ThreadDepth);
  if (Exceeded)
    warn("the shadow mirror exceeds the new address-space limit of %lu KiB, so "
         "this process can map no more memory\nHINT: set the limit before the "
         "program starts, or set BACKSTOP_OPTIONS=shadow_span_mb=N",
         Limit.rlim_cur / 1024);
  return 0;
}
