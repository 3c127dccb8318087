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
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_SIGNALS_RELAY_H
#define BACKSTOP_SPLITSTACK_SIGNALS_RELAY_H

#include "common/Faults.h"
#include "common/Syscall.h"
#include "splitstack/signals/Interface.h"
#include "splitstack/signals/Offsets.h"

namespace backstop::splitstack {

using InfoHandler = void (*)(int, siginfo_t *, void *);

/// What the program asked for, less the flags that the kernel is given.
struct Action {
  InfoHandler Handler;
  SignalSet Mask;
  unsigned Flags;
};

/// The stub has several entries, each with an action for every signal. So the
/// kernel holds the choice among a signal's recent actions: it changes at one
/// stroke, and a vfork child's choice is not its parent's.
struct Choices {
  Action Actions[RELAY_ENTRIES];
  unsigned Newest;
};

/// Read-only once Origin is set.
struct alignas(PageSize) RelayState {
  /// Zero until the relay has started. Stub.S reads it.
  uintptr_t Origin;
  ExecutableInfo Executable;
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
  int Signal;
  /// Whether the interrupted code is known to be protected.
  bool IsProtected;
  /// The alternate stack that SS_AUTODISARM has put aside, or one of size zero.
  stack_t Disarmed;
};

/// The data stack that a copy takes, at the least.
constexpr size_t LeastFrameSize = 952;
static_assert(DELIVERY_ABOVE_SLOT + sizeof(Delivery) <= LeastFrameSize / 2,
              "a delivery must fit the slots of its copy");

static_assert(offsetof(RelayState, Origin) == 0);
static_assert(offsetof(ucontext_t, uc_mcontext.gregs) == CONTEXT_REGISTER(0) &&
              offsetof(KernelContext, Machine.gregs) == CONTEXT_REGISTER(0));
static_assert(offsetof(ucontext_t, uc_sigmask) == CONTEXT_MASK &&
              offsetof(KernelContext, Mask) == CONTEXT_MASK);
static_assert(offsetof(Delivery, Context) == DELIVERY_CONTEXT &&
              offsetof(Delivery, Copy) == DELIVERY_COPY &&
              offsetof(Delivery, Info) == DELIVERY_INFO &&
              offsetof(Delivery, Handler) == DELIVERY_HANDLER &&
              offsetof(Delivery, HandlerMask) == DELIVERY_MASK &&
              offsetof(Delivery, ForUnwinders) == DELIVERY_FOR_UNWINDERS &&
              offsetof(Delivery, Signal) == DELIVERY_SIGNAL &&
              offsetof(Delivery, Disarmed.ss_size) == DELIVERY_DISARMED_SIZE);

/// glibc's own signals, whose handlers it does not let anyone see.
constexpr int CancelSignal = 32, SetIdSignal = 33;

#pragma GCC visibility push(hidden)
extern "C" {
// NOLINTBEGIN(bugprone-dynamic-static-initializers): none has an initialiser.
extern RelayState __backstop_relay_state;
/// The bounds of Stub.S, which begins with its entries.
extern const char __backstop_relay_enter[], __backstop_relay_end[];
// NOLINTEND(bugprone-dynamic-static-initializers)
}
#pragma GCC visibility pop

inline const RelayState &relay() { return __backstop_relay_state; }

inline uintptr_t slotOf(uintptr_t Address) {
  return relay().Origin + Address / 2;
}
inline uintptr_t ownerOf(uintptr_t Slot) { return 2 * (Slot - relay().Origin); }

inline Delivery &deliveryOf(const void *Copy) {
  return *reinterpret_cast<Delivery *>(slotOf(uintptr_t(Copy)) +
                                       DELIVERY_ABOVE_SLOT);
}

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_SIGNALS_RELAY_H
