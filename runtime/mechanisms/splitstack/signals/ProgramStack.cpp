//===- ProgramStack.cpp - The alternate stack that the program sees -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Stands in for the functions of libc that would ask the kernel about it, and
// so find the kernel stack.
//
//===----------------------------------------------------------------------===//

#include "backstop/backstop.h"
#include "mechanisms/splitstack/Thread.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/Signals.h"
#include "services/mirror/Layout.h"
#include "services/mirror/Mirror.h"

using namespace backstop;
using namespace backstop::splitstack;

/// Checks \p Wanted as the kernel does, and brings it into the form it keeps.
static long normalize(stack_t &Wanted) {
  constexpr size_t KernelMinimum = 2048;
  int Mode = Wanted.ss_flags & ~AutoDisarm;
  if (Mode == SS_DISABLE) {
    Wanted = {nullptr, Wanted.ss_flags, 0};
    return 0;
  }
  if (Mode && Mode != SS_ONSTACK)
    return -EINVAL;
  Wanted.ss_flags &= AutoDisarm;
  return Wanted.ss_size < KernelMinimum ? -ENOMEM : 0;
}

/// So that a debugger can unwind from a crash handler in a core dump.
static void dumpReturnStackOf(const stack_t &Stack) {
  if (!Stack.ss_size)
    return;
  Range Pages = slotsOf(relay().Origin, {uintptr_t(Stack.ss_sp), topOf(Stack)})
                    .outerPages();
  os::advise(Pages.Start, Pages.size(), os::Advice::IncludeInDumps);
}

/// Fails as os/Error.h says.
static long changeProgramStack(const stack_t *New, stack_t *Old) {
  // The kernel would not see that protected code is on the program's stack.
  if (relay().IsActive && New && !programStackBehind(knownStack()))
    setUpThread();
  const stack_t *Program =
      relay().Origin ? programStackBehind(knownStack()) : nullptr;
  if (!Program) {
    const long Error = os::changeSignalStack(New, Old);
    if (Old && !Error)
      *Old = apparentStack(*Old);
    return Error;
  }

  stack_t Previous = *Program;
  if (isInUse(Previous, uintptr_t(__builtin_frame_address(0))))
    Previous.ss_flags |= SS_ONSTACK;
  if (New) {
    stack_t Wanted;
    if (!peek(uintptr_t(New), Wanted))
      return -EFAULT;
    if (Previous.ss_flags & SS_ONSTACK)
      return -EPERM;
    if (long Error = normalize(Wanted))
      return Error;
    SignalSet Mask = os::setSignalMask(AllSignals);
    setProgramStack(Wanted);
    os::setSignalMask(Mask);
    __backstop_note_stack(Wanted.ss_sp, Wanted.ss_size);
    dumpReturnStackOf(Wanted);
  }
  if (Old)
    *Old = Previous;
  return 0;
}

int __backstop_splitstack_sigaltstack_v2(const stack_t *New, stack_t *Old) {
  return setErrno(changeProgramStack(New, Old));
}

/// libc allows a jump to a lower address only from the alternate stack, and
/// asks the kernel where that is.
void __backstop_splitstack_checked_jump_v1(sigjmp_buf Target, int Value) {
  const stack_t *Program =
      __atomic_load_n(&__backstop_relay_stack_changes, __ATOMIC_RELAXED)
          ? programStackBehind(knownStack())
          : nullptr;
  JumpFunction *Checked = relay().CheckedJump;
  if (!Checked ||
      (Program && holds(*Program, uintptr_t(__builtin_frame_address(0)))))
    siglongjmp(Target, Value);
  Checked(Target, Value);
}
