//===- Start.cpp - Start-up of the process --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Return stacks live in the mirror, so this starts that. Constructors are not
// the only callers: a thread may enter a library before its constructor has
// run.
//
//===----------------------------------------------------------------------===//

#include "core/Options.h"
#include "core/Print.h"
#include "mechanisms/splitstack/Interface.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/Interface.h"
#include "services/mirror/Layout.h"
#include "services/mirror/ReturnStacks.h"

using namespace backstop;

uintptr_t __backstop_splitstack_start_v2(char **Envp) {
  if (uintptr_t Origin = returnStackOrigin())
    return Origin;
  BACKSTOP_ALWAYS_WRITTEN static Lock Starter;
  SignalSet Mask = os::setSignalMask(AllSignals);
  Lock::Result Result;
  do
    Result = Starter.acquire(ThreadId::current());
  while (Result == Lock::TimedOut);
  if (Result == Lock::Acquired) {
    // Another mechanism may be asking the program for its default options.
    if (!returnStackOrigin() && !isReadingOptions()) {
      __backstop_shadowstack_start(Envp);
      holdReturnStacks();
    }
    Starter.release();
  }
  os::setSignalMask(Mask);
  return returnStackOrigin();
}

uintptr_t __backstop_splitstack_mirror_origin_v1() {
  return returnStackOrigin();
}

bool __backstop_splitstack_is_in_mirror_v1(uintptr_t Address) {
  return isInReturnStacks(Address);
}

void __backstop_splitstack_require_whole_mirror_v1() {
  uintptr_t Origin = returnStackOrigin();
  if (Origin & IsInPieces)
    fatal("cannot-isolate",
          "range checks need the mirror in one piece, but %s\nHINT: %s, or "
          "build without -fsanitize-splitstack-isolate",
          Origin & IsWindowed ? "it is limited to windows"
                              : "no gap of 64 TiB was free",
          Origin & IsWindowed
              ? "remove ulimit -v and shadow_span_mb"
              : "run with ASLR on, without setarch -L and with a finite "
                "ulimit -s, and load isolated libraries before large "
                "reservations");
}
