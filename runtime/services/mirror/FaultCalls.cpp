//===- FaultCalls.cpp - Calls by number that concern SIGSEGV --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program can get round the stand-ins for sigaction, sigprocmask, execve and
// arch_prctl with libc's syscall. These calls then need the same care.
//
//===----------------------------------------------------------------------===//

#include "core/NewProgram.h"
#include "core/SignalCalls.h"
#include "os/CallNumbers.h"
#include "os/glibc/Signals.h"
#include "os/x86_64/Segment.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/Process.h"

using namespace backstop;
using os::Call;

static int changeKernelMask(int How, const sigset_t *New, sigset_t *Old) {
  return setErrno(os::changeSignalMask(How,
                                       New ? &libc::kernelSet(*New) : nullptr,
                                       Old ? &libc::kernelSet(*Old) : nullptr));
}

/// The kernel's sets are shorter than libc's. A bad pointer is for it to
/// refuse.
static long changeMask(int How, uintptr_t New, uintptr_t Old) {
  sigset_t Wanted = {};
  auto *Given = reinterpret_cast<sigset_t *>(New);
  auto *Previous = reinterpret_cast<sigset_t *>(Old);
  if (New && !peek(New, libc::kernelSet(Wanted)))
    return changeKernelMask(How, Given, Previous);
  return __backstop_mirror_change_mask_v1(changeKernelMask, How,
                                          New ? &Wanted : nullptr, Previous);
}

long __backstop_mirror_fault_call_v1(NumberedFunction *Next, long Number,
                                     long A, long B, long C, long D, long E) {
  auto Forward = [&] {
    return Next ? Next(Number, A, B, C, D, E, 0)
                : setErrno(os::callAsAsked(Number, A, B, C, D, E));
  };
  const Call Kind = Call(Number);
  // The program may only be borrowing the base. If not, a fault will tell.
  if (Kind == Call::ArchPrctl && os::setsGsBase(A) && Process->HasMirror)
    watchFaults();
  if (Kind == Call::Execve || Kind == Call::Execveat) {
    const RevealedSignals Inherited;
    return Forward();
  }
  if (Kind == Call::Sigprocmask && D == sizeof(SignalSet) &&
      Process->CatchesFaults)
    return changeMask(A, B, C);
  if (Kind == Call::Sigaction && Process->CatchesFaults)
    return __backstop_sigaction_call_v1(A, B, C, D);
  return Forward();
}
