//===- Process.h - What the mirror's users keep for a process ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The read-only state of the shadow stack's two layouts and of the split stack,
// and the pthread key through which they learn that a thread ends. Each copy of
// the runtime has its own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_PROCESS_H
#define BACKSTOP_SERVICES_MIRROR_PROCESS_H

#include "core/Sealed.h"
#include "services/mirror/Interface.h"
#include "services/mirror/RangeSet.h"

namespace backstop {

struct ProcessState {
  /// Whether the mirror has started.
  bool HasMirror;
  /// Whether a constructor has started it, and so tried to take the key.
  bool IsMirrorFinished;
  /// Zero unless some thread may need it.
  uintptr_t OriginForOlderThreads;
  /// The process that started up, as opposed to its children.
  pid_t Pid;

  /// Zero unless the mirror holds return stacks.
  uintptr_t ReturnStackOrigin;
  /// Then, if it is in pieces, which they are.
  const RangeSet *Pieces;

  /// All zero until the traditional layout has started.
  TraditionalSecrets Traditional;
  uintptr_t MainStackTop;
  /// Where to put the next of that layout's mappings.
  uintptr_t *NextPlace;

  bool HasKey;
  pthread_key_t Key;
  Successors Next;
};

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Sealed<ProcessState> Process __attribute__((visibility("hidden")));

/// Whether the process has started without a mirror and still has none, which
/// leaves %gs and the address space to the program.
inline bool isOnlyTraditional() {
  return Process->Traditional.Key && !Process->HasMirror;
}

/// Ends a layout's start-up: takes the key, if need be, and seals \p State.
void finishStartUp(ProcessState &State);

/// Sets the calling thread up, once the mirror has started.
void adoptThread();

/// Has the calling thread's shadow given back when it ends. Calls libc, which
/// may call a protected malloc. Returns false if that cannot be arranged, or
/// not safely.
bool releaseAtThreadExit();

} // namespace backstop

// Hooks for the mechanisms.
#pragma GCC visibility push(hidden)
extern "C" {
/// Runs in a thread from the interposers, before its routine.
void __backstop_thread_started();
/// Runs in each round of key destructors after releaseAtThreadExit().
void __backstop_thread_destructing();
/// Runs in each of those rounds too, if there is a mirror.
void __backstop_thread_ending(bool IsLastRound);
}
#pragma GCC visibility pop

#endif // BACKSTOP_SERVICES_MIRROR_PROCESS_H
