//===- Process.h - What the shadow stack keeps for a process ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The read-only state of both layouts, and the pthread key through which they
// learn that a thread ends. Each copy of the runtime has its own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_PROCESS_H
#define BACKSTOP_SHADOWSTACK_PROCESS_H

#include "common/Sealed.h"
#include "shadowstack/Interface.h"

namespace backstop {

struct ProcessState {
  /// Whether the parallel layout has started.
  bool HasMirror;
  /// Zero unless some thread may need it.
  uintptr_t OriginForOlderThreads;
  /// The process that started up, as opposed to its children.
  pid_t Pid;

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

/// Has the calling thread's shadow given back when it ends. Calls libc, which
/// may call a protected malloc.
void releaseAtThreadExit();

} // namespace backstop

#endif // BACKSTOP_SHADOWSTACK_PROCESS_H
