//===- DirectEntry.cpp - Handlers that the kernel enters itself -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel tells by rsp whether its alternate stack is in use, and protected
// code has rsp elsewhere. So before such code runs on that stack, the kernel is
// given another. The handler's rt_sigreturn gives it the first one back, and
// after a jump out of the handler the other serves as well.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Signals.h"

using namespace backstop;
using namespace backstop::splitstack;

/// Finds the frame with which the kernel has switched to \p Known, if any. Only
/// the vector state, whose size varies, lies above it.
static const KernelContext *findFirstFrame(const stack_t &Known, uintptr_t Sp) {
  constexpr uintptr_t Alignment = 16;
  for (uintptr_t At = alignDown(topOf(Known) - LeastFrameSize, Alignment);
       At > Sp; At -= Alignment) {
    const auto *Context = reinterpret_cast<const KernelContext *>(At);
    if (Context->Stack.ss_sp == Known.ss_sp &&
        Context->Stack.ss_size == Known.ss_size &&
        uintptr_t(Context->Machine.fpregs) - At < LeastFrameSize)
      return Context;
  }
  return nullptr;
}

__attribute__((noinline)) static void leaveKnownStack(uintptr_t Sp) {
  const SignalSet Mask = os::setSignalMask(AllSignals);
  // Another handler may have done this in the meantime.
  if (const stack_t Known = knownStack(); isInWayOfFrames(Known, Sp)) {
    const KernelContext *First = findFirstFrame(Known, Sp);
    if (First)
      requireEarlierFrames(*First);
    switchKernelStack(Known, First ? dataSpOf(*First) : 0);
  }
  os::setSignalMask(Mask);
}

bool __backstop_splitstack_check_stack_v1(uintptr_t Sp, bool IsHandler) {
  if (!relay().IsActive)
    return true;
  // A deep stack needs no system call, which a sandbox might forbid.
  if (!IsHandler && isKnownToBeOwnStack(Sp))
    return true;
  const stack_t Known = knownStack();
  if (isInWayOfFrames(Known, Sp)) {
    leaveKnownStack(Sp);
    return false;
  }
  const stack_t *Program = programStackBehind(Known);
  return !isInReturnStacks(Sp) && !(Program && holds(*Program, Sp));
}
