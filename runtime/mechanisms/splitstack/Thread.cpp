//===- Thread.cpp - What the split stack keeps for each thread ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Thread.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/Valgrind.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "os/Error.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/MirrorExports.h"

using namespace backstop;
using namespace backstop::splitstack;

void splitstack::setUpThread() {
  // A fibre may move between threads, so their tags start far apart.
  static unsigned Threads;
  constexpr unsigned Stride = 10125;
  const int Error = errno;
  __backstop_mirror_enter_v2(/*MayStart=*/false);
  // This comes before the rest, since libc may call a protected malloc.
  if (ThreadState &ThisThread = thisThread(); !ThisThread.Pending) {
    ThisThread.Tag =
        makeTag(__atomic_add_fetch(&Threads, Stride, __ATOMIC_RELAXED));
    ThisThread.Pending = BACKSTOP_NOTHING_PENDING;
  }
  openStackForValgrind();
  if (releaseAtThreadExit())
    createKernelStack();
  catchFaultsIfSlotsGrow();
  dumpThreadReturnStack();
  errno = Error;
}

void __backstop_splitstack_adopt_thread_v2(SavedRegisters *) { setUpThread(); }
