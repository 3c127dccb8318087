//===- LibraryThreadWords.cpp - The words without static storage ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Storage at a fixed distance from the thread pointer is scarce in a library
// that is loaded by dlopen, and using any puts all of the library's own
// thread-local data there too. So the copies of the runtime in libraries share
// some spare bytes of libc's thread descriptor.
//
// libc does not clear those when it reuses a descriptor. One pthread key does
// so for all copies. Its destructor is a function of libc's, and so outlives
// them.
//
//===----------------------------------------------------------------------===//

#include "os/glibc/Process.h"
#include "services/mirror/MirrorExports.h"
#include "services/mirror/ThreadStack.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Header.h"

#include <signal.h>

using namespace backstop;

static_assert(max(sizeof(ThreadWords), sizeof(sigset_t)) <=
              libc::SpareDescriptorSize);

extern "C" __attribute__((weak, visibility("hidden"))) char __dso_handle;

intptr_t backstop::threadWordsOffset() { return libc::SpareDescriptorOffset; }

/// A child reuses the descriptors of threads that did not end. Its new threads
/// thus seem to be set up, and must at least inherit the base.
static void adoptChild() { __backstop_mirror_start_v2(nullptr); }

void backstop::startThreadWords(uintptr_t Origin) {
  MirrorHeader &Header = headerOf(Origin);
  // Constructors run one at a time.
  if (pthread_key_t Key;
      !Header.ResetKey &&
      !pthread_key_create(&Key,
                          __builtin_bit_cast(void (*)(void *), &sigemptyset)))
    __atomic_store_n(&Header.ResetKey, Key + 1, __ATOMIC_RELEASE);
  if (Header.HasOlderThreads && &__dso_handle)
    libc::registerForkHandlers(nullptr, nullptr, adoptChild, &__dso_handle);
}

ThreadWords &backstop::claimThreadWords() {
  ThreadWords &Words = threadWordsAt(libc::SpareDescriptorOffset);
  if (!Words.Window)
    Words = {};
  return Words;
}

void backstop::resetThreadWordsAtExit(uintptr_t Origin) {
  if (unsigned Key =
          __atomic_load_n(&headerOf(Origin).ResetKey, __ATOMIC_ACQUIRE))
    setKeySafely(Key - 1, &threadWordsAt(libc::SpareDescriptorOffset));
}
