//===- SplitStackExports.h - The mechanism's entry points -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libbackstop-module.a and the executables' objects call these entry points.
// They may be linked against the shared runtime, so they can use nothing else
// of it. Instrumented code does not call these itself.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_SPLITSTACKEXPORTS_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_SPLITSTACKEXPORTS_H

#include "arch/x86_64/Registers.h"
#include "base/Range.h"
#include "services/checks/ChecksExports.h"

/// Sets the process up, once, and returns the mirror's origin. Any thread may
/// call it. Code that start-up itself has called may get zero instead. \p Envp
/// is as for initCommon().
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_start_v3(char **Envp);

/// Returns zero before start-up. It is safe in a signal handler, on any thread,
/// and needs no relocation.
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_mirror_origin_v1();

/// Returns false before start-up, and for the program's own mappings. As
/// safe as the function above.
BACKSTOP_EXPORT bool __backstop_splitstack_is_in_mirror_v1(uintptr_t Address);

BACKSTOP_EXPORT backstop::ReportFunction __backstop_splitstack_report_access_v1;

/// Sets the calling thread up, when it first enters protected code.
BACKSTOP_EXPORT void
__backstop_splitstack_adopt_thread_v2(backstop::SavedRegisters *Unused);

// The rest use no vector register, and are safe in a signal handler.

/// Called before protected code runs at \p Sp, which may lie on the alternate
/// stack that the kernel knows. Returns false if that may be so next time too.
/// \p IsHandler says that the kernel seems to have entered that very code.
BACKSTOP_EXPORT bool __backstop_splitstack_check_stack_v1(uintptr_t Sp,
                                                          bool IsHandler);

/// Called before protected code runs while a call out is pending.
BACKSTOP_EXPORT void __backstop_splitstack_suspend_v2();

/// Called if a call out has come back with an \p R14 that differs from the
/// pointer that is parked at \p Place. Returns if the latter is still right.
BACKSTOP_EXPORT void __backstop_splitstack_resume_v2(uintptr_t Place,
                                                     uintptr_t R14);

/// For a call that may return twice, from the protected \p Code of a module and
/// with the data stack at \p Sp. Gives one word that stands for the return
/// stack's pointer \p Top and the address there.
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_issue_ticket_v1(
    uintptr_t Top, uintptr_t Sp, backstop::Range Code);

/// Puts that address back at each return, and gives the pointer.
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_redeem_ticket_v1(
    uintptr_t Ticket, uintptr_t Sp, backstop::Range Code);

/// For a function that switches tasks, and has a call out parked at \p
/// Place. Gives a hash of its return stack, which must be \p Expected unless
/// that is zero. The hash ends at a frame of over \p MostFrame bytes.
BACKSTOP_EXPORT uintptr_t __backstop_splitstack_check_switch_v3(
    uintptr_t Place, size_t MostFrame, uintptr_t Expected);

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_SPLITSTACKEXPORTS_H
