//===- Relay.h - Between the kernel and a signal handler --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel writes every signal frame into the mirror and enters Stub.S. The
// handler gets a copy of the frame, on the data stack. The original is kept in
// the copy's slots, which no return stack uses, and is what the thread resumes
// from. So nothing needs cleaning up if the handler never returns.
//
// The kernel works out the handler's mask, since only it knows the mask of a
// call such as sigsuspend. So another signal can arrive before the stub has
// blocked them all, and its delivery then completes the first one's.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_RELAY_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_RELAY_H

#include "base/Range.h"
#include "core/Faults.h"
#include "core/Sealed.h"
#include "mechanisms/splitstack/signals/RelayExports.h"
#include "mechanisms/splitstack/signals/x86_64/Offsets.h"
#include "os/Signals.h"

namespace backstop::splitstack {

using InfoHandler = void (*)(int, siginfo_t *, void *);

/// What the program asked for, less the flags that the kernel is given.
struct Action {
  InfoHandler Handler;
  SignalSet Mask;
  unsigned Flags;
};

using os::KernelAction;

/// The stub has several entries, each with an action for every signal. So the
/// kernel holds the choice among a signal's recent actions: it changes at one
/// stroke, and a vfork child's choice is not its parent's.
struct Choices {
  Action Actions[RELAY_ENTRIES];
  unsigned Newest;
};

/// The state is read-only once Origin is set.
struct alignas(PageSize) RelayState {
  /// This is zero until the relay has started. Stub.S reads it.
  uintptr_t Origin;
  /// The bounds of the executable's protected functions. Without any, a
  /// handler's changes to its context are not checked.
  Range Guarded;
  /// This is libc's __longjmp_chk.
  JumpFunction *CheckedJump;
  /// This is libc's syscall, in a dynamic process.
  SystemCallFunction *SystemCall;
  /// These belong to the program's libc, if that is not the runtime's.
  struct {
    SystemCallFunction *SystemCall;
    int *(*ErrorLocation)();
  } Host;
  /// This is libc's _dl_find_object, or null before glibc 2.35.
  int (*FindObject)(uintptr_t Address, void *Result);
  /// Whether this copy of the runtime, or another, stands in for sigaltstack.
  bool IsActive;
  Choices BySignal[NSIG];
};

/// The part of a ucontext_t that rt_sigreturn reads.
struct KernelContext {
  uintptr_t Flags, Link;
  stack_t Stack;
  mcontext_t Machine;
  SignalSet Mask;
};

/// A signal whose handler is running. It begins as the kernel's frame does.
struct Delivery {
  uintptr_t Restorer;
  KernelContext Context;

  /// The handler's context; null once the handler has returned.
  KernelContext *Copy;
  siginfo_t *Info;
  InfoHandler Handler;
  SignalSet HandlerMask;
  /// Where unwinders find rip, rsp and r14.
  const KernelContext *ForUnwinders;
  /// Unless the count is still this, ProgramStack has to be put back.
  uintptr_t StackChanges;
  int Signal;
  /// Whether the interrupted code is known to be protected.
  bool IsProtected;
  stack_t ProgramStack;
};

/// The data stack that a copy takes, at the least.
constexpr size_t LeastFrameSize = 952;
static_assert(DELIVERY_ABOVE_SLOT + sizeof(Delivery) <= LeastFrameSize / 2,
              "a delivery must fit the slots of its copy");

static_assert(offsetof(RelayState, Origin) == 0);
static_assert(offsetof(ucontext_t, uc_mcontext) == CONTEXT_REGISTER(0) &&
              offsetof(KernelContext, Machine) == CONTEXT_REGISTER(0));
static_assert(offsetof(ucontext_t, uc_sigmask) == CONTEXT_MASK &&
              offsetof(KernelContext, Mask) == CONTEXT_MASK);
static_assert(sizeof(KernelContext) == CONTEXT_SIZE);
static_assert(offsetof(Delivery, Context) == DELIVERY_CONTEXT &&
              offsetof(Delivery, Copy) == DELIVERY_COPY &&
              offsetof(Delivery, Info) == DELIVERY_INFO &&
              offsetof(Delivery, Handler) == DELIVERY_HANDLER &&
              offsetof(Delivery, HandlerMask) == DELIVERY_MASK &&
              offsetof(Delivery, ForUnwinders) == DELIVERY_FOR_UNWINDERS &&
              offsetof(Delivery, Signal) == DELIVERY_SIGNAL &&
              offsetof(Delivery, StackChanges) == DELIVERY_STACK_CHANGES);

#pragma GCC visibility push(hidden)
extern "C" {
// NOLINTBEGIN(bugprone-dynamic-static-initializers): none has an initialiser.
extern RelayState __backstop_relay_state;
/// Counts the changes of the program's alternate stacks, in all threads.
extern uintptr_t __backstop_relay_stack_changes;
/// Places in Stub.S, in order. It begins with its entries.
extern const char __backstop_relay_enter[], __backstop_relay_from_kernel[],
    __backstop_relay_blocked[], __backstop_relay_skip[],
    __backstop_relay_unblocked[], __backstop_relay_end[];
}
extern Lock RelayWriter;
// NOLINTEND(bugprone-dynamic-static-initializers)
#pragma GCC visibility pop

inline const RelayState &relay() { return __backstop_relay_state; }

/// Has the stand-ins for sigaction and its kin install the stub.
void relayLaterHandlers();
/// Puts the stub in front of each handler that is installed now.
void relayHandlers();

/// The data stack pointer of the code that \p Context describes.
uintptr_t dataSpOf(const KernelContext &Context);

/// Stops the process if the kernel has written \p Context over live frames.
void requireEarlierFrames(const KernelContext &Context);

/// Makes a running handler's change to a register in its \p Context count.
void acceptRegister(void *Context, int Index, uintptr_t Value);

/// Runs \p Change while the state is writable.
template <typename Function> void changeState(Function Change) {
  changeAlone(RelayWriter, [&] {
    if (relay().Origin)
      setWritable(&__backstop_relay_state, sizeof(RelayState), true);
    Change(__backstop_relay_state);
    setWritable(&__backstop_relay_state, sizeof(RelayState), false);
  });
}

inline uintptr_t slotOf(uintptr_t Address) {
  return relay().Origin + Address / 2;
}
inline uintptr_t ownerOf(uintptr_t Slot) { return 2 * (Slot - relay().Origin); }

inline Delivery &deliveryOf(const void *Copy) {
  return *reinterpret_cast<Delivery *>(slotOf(uintptr_t(Copy)) +
                                       DELIVERY_ABOVE_SLOT);
}

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_RELAY_H
