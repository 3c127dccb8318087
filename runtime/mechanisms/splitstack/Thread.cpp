//===- Thread.cpp - What the split stack keeps for each thread ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Thread.h"
#include "arch/x86_64/CPU.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "os/Error.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Segment.h"

using namespace backstop;
using namespace backstop::splitstack;

__thread ThreadState splitstack::ThisThread;

void splitstack::setUpThread() {
  // A fibre may move between threads, so their tags start far apart.
  static unsigned Threads;
  constexpr unsigned Stride = 10125;
  // This comes first, since libc may call a protected malloc.
  if (!ThisThread.Pending) {
    ThisThread.Tag =
        makeTag(__atomic_add_fetch(&Threads, Stride, __ATOMIC_RELAXED));
    ThisThread.Pending = BACKSTOP_NOTHING_PENDING;
  }
  int Error = errno;
  if (releaseAtThreadExit())
    createKernelStack();
  dumpThreadReturnStack();
  errno = Error;
}

void __backstop_splitstack_adopt_thread_v2(SavedRegisters *) { setUpThread(); }

intptr_t __backstop_splitstack_thread_offset_v2() {
  return uintptr_t(&ThisThread) - arch::threadPointer();
}
