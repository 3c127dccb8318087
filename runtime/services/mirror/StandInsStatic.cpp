//===- StandInsStatic.cpp - The stand-ins of a static executable ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These do the work of StandIns.cpp. Within a static libc, the ways to start a
// program lead to a few functions, and every jump leads to one. The driver
// wraps those. The wrappers are weak, in case the program wraps the same names.
//
//===----------------------------------------------------------------------===//

#include "os/CallNumbers.h"
#include "os/glibc/Signals.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/MirrorExports.h"

#include <poll.h>
#include <sys/epoll.h>

using namespace backstop;

#define WRAPPER(Result, Name, ...)                                             \
  Result __real_##Name(__VA_ARGS__);                                           \
  __attribute__((weak)) Result __wrap_##Name(__VA_ARGS__)

using Strings = char *const *;

extern "C" {
WRAPPER(int, execve, const char *Path, Strings Argv, Strings Envp) {
  const RevealedMask Inherited;
  return __real_execve(Path, Argv, Envp);
}

WRAPPER(int, __execve, const char *Path, Strings Argv, Strings Envp) {
  const RevealedMask Inherited;
  return __real___execve(Path, Argv, Envp);
}

WRAPPER(int, fexecve, int Fd, Strings Argv, Strings Envp) {
  const RevealedMask Inherited;
  return __real_fexecve(Fd, Argv, Envp);
}

/// libc has this function only from version 2.34.
__attribute__((weak)) int __wrap_execveat(int Fd, const char *Path,
                                          Strings Argv, Strings Envp,
                                          int Flags) {
  return __backstop_mirror_fault_call_v1(nullptr, long(os::Call::Execveat), Fd,
                                         long(Path), long(Argv), long(Envp),
                                         Flags);
}

WRAPPER(void, _longjmp_unwind, sigjmp_buf Target, int Value) {
  if (sigset_t *Mask = libc::savedMaskOf(Target))
    __backstop_mirror_disguise_mask_v1(*Mask);
  __real__longjmp_unwind(Target, Value);
}

WRAPPER(int, setcontext, ucontext_t *Target) {
  __backstop_mirror_disguise_mask_v1(Target->uc_sigmask);
  return __real_setcontext(Target);
}

/// This leaves by a jump, so that libc saves the caller's own context.
WRAPPER(int, swapcontext, ucontext_t *Own, ucontext_t *Target) {
  __backstop_mirror_disguise_mask_v1(Target->uc_sigmask);
  [[clang::musttail]] return __real_swapcontext(Own, Target);
}

WRAPPER(int, sigsuspend, const sigset_t *Mask) {
  return __real_sigsuspend(TemporaryMask(Mask).get());
}

WRAPPER(int, ppoll, pollfd *List, nfds_t Count, const timespec *Time,
        const sigset_t *Mask) {
  return __real_ppoll(List, Count, Time, TemporaryMask(Mask).get());
}

WRAPPER(int, pselect, int Count, fd_set *Read, fd_set *Write, fd_set *Other,
        const timespec *Time, const sigset_t *Mask) {
  return __real_pselect(Count, Read, Write, Other, Time,
                        TemporaryMask(Mask).get());
}

WRAPPER(int, epoll_pwait, int Fd, epoll_event *Events, int Count, int Time,
        const sigset_t *Mask) {
  return __real_epoll_pwait(Fd, Events, Count, Time, TemporaryMask(Mask).get());
}
}
