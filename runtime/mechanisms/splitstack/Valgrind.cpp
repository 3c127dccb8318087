//===- Valgrind.cpp - Data stacks under Valgrind --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Valgrind.h"
#include "core/Print.h"
#include "os/Process.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/ThreadWords.h"

using namespace backstop;

// Memcheck's client requests, for a range of addresses.
static constexpr uintptr_t EnableAddressErrors = 0x4d43000d,
                           DisableAddressErrors = 0x4d43000e;

/// Returns whether Memcheck is there.
static bool askForOwnStack(uintptr_t Request) {
  const Range Own = threadWordsAt(threadWordsOffset()).OwnStack;
  return !Own.empty() && arch::askValgrind(Request, Own.Start, Own.size());
}

/// Goes by steps, since Valgrind takes a long one for a switch of stacks.
__attribute__((noinline)) static void descendTo(uintptr_t Lowest) {
  volatile char Step[64 << 10];
  Step[0] = 0;
  if (uintptr_t(Step) - 2 * sizeof(Step) > Lowest)
    descendTo(Lowest);
  Step[0] = 0;
}

void splitstack::openStackForValgrind() {
  if (!arch::runsOnValgrind())
    return;
  static bool HasWarned;
  if (askForOwnStack(DisableAddressErrors) &&
      !__atomic_exchange_n(&HasWarned, true, __ATOMIC_RELAXED))
    warn("Memcheck cannot follow the split stack, so its reports about stack "
         "memory may be false\nHINT: build with -fsanitize=shadowstack to "
         "check that memory");
  // The size of the main stack is Valgrind's default, and holds the arguments.
  constexpr uintptr_t Most = 16 << 20;
  const uintptr_t Size = min(os::getLimit(RLIMIT_STACK).rlim_cur, Most);
  if (stackTop() - uintptr_t(__builtin_frame_address(0)) < Size / 2)
    descendTo(stackTop() - Size / 16 * 15);
}

/// Memcheck would complain of a range that is still open at exit.
__attribute__((destructor(101))) void splitstack::closeStackForValgrind() {
  if (arch::runsOnValgrind())
    askForOwnStack(EnableAddressErrors);
}
