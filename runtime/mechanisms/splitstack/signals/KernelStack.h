//===- KernelStack.h - A thread's alternate stack in the mirror -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel has room for one alternate stack in each thread. That is ours, and
// the program's is only a record just above it. The kernel alone knows where
// they are, so no write to thread-local data can move either.
//
// A thread without such a stack leaves the program's to the kernel. It gets
// further ones if protected code runs on the first.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_KERNELSTACK_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_KERNELSTACK_H

#include "base/Base.h"

#include <signal.h>

namespace backstop::splitstack {

/// SS_AUTODISARM, which glibc's headers lack.
constexpr int AutoDisarm = int(1U << 31);

constexpr stack_t NoStack = {nullptr, SS_DISABLE, 0};

inline uintptr_t topOf(const stack_t &Stack) {
  return uintptr_t(Stack.ss_sp) + Stack.ss_size;
}

inline bool holds(const stack_t &Stack, uintptr_t Sp) {
  return Sp - 1 - uintptr_t(Stack.ss_sp) < Stack.ss_size;
}

/// By the kernel's rule, under which a stack that disarms itself is always
/// free.
inline bool isInUse(const stack_t &Stack, uintptr_t Sp) {
  return !(Stack.ss_flags & AutoDisarm) && holds(Stack, Sp);
}

/// Asks the kernel for the calling thread's alternate stack.
stack_t knownStack();

/// Returns \p Known, or no stack if that is one that an allocator hides.
stack_t apparentStack(const stack_t &Known);

/// Given the alternate stack that the kernel knows, returns the record of the
/// program's, or null if they are the same.
stack_t *programStackBehind(const stack_t &Known);

/// The part of the kernel stack \p Known on which a handler can run.
stack_t spareStackIn(const stack_t &Known);

/// Whether a frame at the top of \p Known would overwrite data above \p Sp.
bool isInWayOfFrames(const stack_t &Known, uintptr_t Sp);

/// The counterpart of the spare stack for protected handlers, in ordinary
/// memory.
stack_t spareDataStackOf(const stack_t &Known);

/// Whether \p Sp lies on the stack that the thread was started with, or may do.
/// \p Known is its kernel stack.
bool isOnOwnStack(const stack_t &Known, uintptr_t Sp);

/// Whether \p Sp certainly lies on that stack. This does not ask the kernel.
bool isKnownToBeOwnStack(uintptr_t Sp);

/// Whether \p Sp lies on one of the calling thread's kernel stacks.
bool isOnKernelStack(uintptr_t Sp);

/// Gives the calling thread a kernel stack, if it has none and there is room.
void createKernelStack();
void releaseKernelStack();

/// Lets the kernel know the program's alternate stack again, if there is one.
/// As a thread ends, a sanitizer unmaps whichever stack the kernel names.
void restoreProgramStack();

/// Puts the thread's kernel stack back after a system call has replaced it with
/// \p ProgramStack. Returns false if the thread has never had one.
bool reclaimKernelStack(const stack_t &ProgramStack);

/// Replaces \p Known, on which a handler is running, with a kernel stack that
/// is free, if there is room for one. \p Interrupted is the data stack pointer
/// that the handler has interrupted, or zero if that is not known. Call with
/// signals blocked.
void switchKernelStack(const stack_t &Known, uintptr_t Interrupted);

/// Makes \p Stack the program's alternate stack. Call with signals blocked.
void setProgramStack(const stack_t &Stack);

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_KERNELSTACK_H
