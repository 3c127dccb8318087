//===- SignalStacks.h - Room for the signal that stops a thread -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread may run on a fibre that has no room for a signal's frame. So it has
// a hidden alternate stack whenever the program has given it none. Where the
// program has given it one that is too small, no thread is stopped.
//
// The split stack has hidden alternate stacks of its own, and then these
// functions stand aside.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_SIGNALSTACKS_H
#define BACKSTOP_SERVICES_HEAP_SCAN_SIGNALSTACKS_H

#include "base/Base.h"

#include <signal.h>

namespace backstop::heap {

/// Lies just above a hidden stack.
struct SignalStack {
  stack_t Memory;
  SignalStack *NextFree;
  /// These carry a start routine to the thread that is to have the stack.
  void *Routine, *Argument;
};

/// Until this has run, at start-up, the functions below do nothing.
void watchSignalStacks();

/// Gives the calling thread a hidden stack, unless it has had one.
void provideSignalStack();

/// Returns a stack for a new thread, or null. It must be passed on to one of
/// the next two functions.
SignalStack *takeSignalStack();
void adoptSignalStack(SignalStack &Stack);
void returnSignalStack(SignalStack &Stack);

/// Stands in for \p Original, and shows the program only its own stacks.
int changeSignalStack(decltype(sigaltstack) *Original, const stack_t *New,
                      stack_t *Old);

/// Whether a stop could overflow the alternate stack of another thread.
bool isAnySignalStackTooSmall();

/// A child of fork must call this.
void forgetOtherSignalStacks();

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_SIGNALSTACKS_H
