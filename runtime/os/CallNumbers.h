//===- CallNumbers.h - The calls that a program makes by number -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognises the numbers that a program passes to libc's syscall().
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_CALLNUMBERS_H
#define BACKSTOP_OS_CALLNUMBERS_H

#include "os/Peek.h"
#include "os/linux/Syscall.h"

#include <sched.h>

/// The symbol of that function, for a stand-in with another prototype.
#define BACKSTOP_CALL_BY_NUMBER "syscall"

namespace backstop::os {

/// The calls that the runtime needs to see. Each takes the arguments of the
/// function of libc's that it is named after.
enum class Call : long {
  Mmap = SYS_mmap,
  Mremap = SYS_mremap,
  Shmat = SYS_shmat,
  Setrlimit = SYS_setrlimit,
  Prlimit = SYS_prlimit64,
  Mlockall = SYS_mlockall,
  Sigaction = SYS_rt_sigaction,
  Sigaltstack = SYS_sigaltstack,
  Sigprocmask = SYS_rt_sigprocmask,
  Execve = SYS_execve,
  Execveat = SYS_execveat,
  ArchPrctl = SYS_arch_prctl,
};

/// Whether the call \p Number, with the first argument \p A, can block, handle
/// or pass on SIGSEGV, or make protected code raise it.
constexpr bool concernsFaults(long Number, long A) {
  const Call Kind = Call(Number);
  return (Kind == Call::Sigaction && int(A) == SIGSEGV) ||
         Kind == Call::Sigprocmask || Kind == Call::Execve ||
         Kind == Call::Execveat || Kind == Call::ArchPrctl;
}

/// Makes a call with the program's own arguments, which may be invalid.
BACKSTOP_INLINE long callAsAsked(long Number, long A, long B, long C, long D,
                                 long E = 0, long F = 0) {
  return sys(Number, A, B, C, D, E, F);
}

/// Whether a child that is made with these flags of clone has memory of its
/// own.
constexpr bool copiesProcess(uint64_t Flags) { return !(Flags & CLONE_VM); }

/// Takes out the flag that gives the child a thread pointer. Returns whether it
/// was there.
inline bool takeThreadPointerFlag(uint64_t &Flags) {
  const bool WasThere = Flags & CLONE_SETTLS;
  Flags &= ~uint64_t(CLONE_SETTLS);
  return WasThere;
}

/// This is more than struct clone_args has.
constexpr size_t MaxCloneFields = 32;

/// Whether a call makes such a child. \p A and \p B are its first arguments.
inline bool isForkCall(long Number, long A, long B) {
  // struct clone_args starts with the flags.
  if (uint64_t Flags; Number == SYS_clone3)
    return size_t(B) <= MaxCloneFields * sizeof(uint64_t) && peek(A, Flags) &&
           copiesProcess(Flags);
  return Number == SYS_fork || (Number == SYS_clone && copiesProcess(A));
}

/// Lets the flags of a call that isForkCall() has accepted be changed. It takes
/// a new stack out of the call, so that the child first returns on the old one.
class ForkCall {
public:
  ForkCall(long Number, long A, long B, long E)
      : First(A), Second(B), Fifth(E) {
    if (Number == SYS_clone) {
      Flags = &First;
      Stack = Second;
      Second = 0;
    }
    if (Number == SYS_clone3 && peekBytes(A, Fields, B))
      First = uintptr_t(Fields);
    // These are the stack's start and size. The kernel refuses one alone.
    if (Fields[5] && Fields[6]) {
      Stack = Fields[5] + Fields[6];
      Fields[5] = Fields[6] = 0;
    }
  }
  ForkCall(const ForkCall &) = delete;
  ForkCall &operator=(const ForkCall &) = delete;

  /// These are the flags of clone, or zero if the call has none.
  uint64_t &flags() { return *Flags; }
  uintptr_t threadPointer() const {
    return Flags == Fields ? Fields[7] : Fifth;
  }
  long firstArgument() const { return First; }
  long secondArgument() const { return Second; }
  /// This is the stack pointer that the child is to get, or zero.
  uintptr_t stack() const { return Stack; }

private:
  /// This has room for struct clone_args, which starts with the flags.
  uint64_t Fields[MaxCloneFields] = {};
  uint64_t First, Second, Fifth, Stack = 0, *Flags = Fields;
};

constexpr bool sharesDescriptors(uint64_t Flags) { return Flags & CLONE_FILES; }

} // namespace backstop::os

#endif // BACKSTOP_OS_CALLNUMBERS_H
