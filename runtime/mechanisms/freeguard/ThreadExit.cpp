//===- ThreadExit.cpp - Notice of the end of a thread ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/ThreadExit.h"
#include "core/Print.h"

#include <pthread.h>

void backstop::freeguard::watchThreadExit() {
  static pthread_key_t Key;
  static bool HasKey;
  if (!HasKey && pthread_key_create(&Key, [](void *) { onThreadExit(); }))
    fatal("heap-setup", "no thread-specific key is left for the allocator");
  HasKey = true;
  // If this fails for lack of memory, the thread's heap is merely not reused.
  pthread_setspecific(Key, &Key);
}
