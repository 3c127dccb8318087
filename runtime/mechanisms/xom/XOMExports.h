//===- XOMExports.h - Execute-only code's entry points ----------*- C++ -*-===//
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

#ifndef BACKSTOP_MECHANISMS_XOM_XOMEXPORTS_H
#define BACKSTOP_MECHANISMS_XOM_XOMEXPORTS_H

#include "services/checks/ChecksExports.h"

#include <signal.h>

namespace backstop::xom {

/// What a module's objects ask for.
enum Needs : unsigned {
  NeedsChecks = 1,
  WantsKeys = 2,
  NeedsKeys = 4, ///< Comes with WantsKeys.
  /// Some compiled function has no unwind information, so that nothing tells
  /// its code from a constant.
  LacksUnwindInfo = 8,
};

using MaskFunction = int(int How, const sigset_t *New, sigset_t *Old);
enum class MaskCall : unsigned { Sigprocmask, PthreadSigmask };

/// A module's ELF header, and its code with the hole on either side:
///
///     headers | start | hole | code | hole | bound | data
struct Region {
  uintptr_t Header, Start, Bound;
};

} // namespace backstop::xom

/// Verifies a module's layout and provides \p Needs. \p Envp is as for
/// initCommon().
BACKSTOP_EXPORT void
__backstop_xom_start_module_v1(const backstop::xom::Region &Where,
                               unsigned Needs, backstop::Response OnRead,
                               char **Envp);

BACKSTOP_EXPORT backstop::ReportFunction __backstop_xom_report_read_v1;

/// Under xom_all_modules, hides the code of all modules that are loaded.
BACKSTOP_EXPORT void __backstop_xom_protect_others_v1();

/// Takes the key off every module's constants ahead of their first read.
BACKSTOP_EXPORT void __backstop_xom_expect_lost_faults_v1();

/// Does that if the new library with \p Code may keep faults from the runtime.
BACKSTOP_EXPORT void __backstop_xom_note_library_v1(const void *Code);

/// Opens or closes the key for this thread, and returns whether it was open.
/// Needs no relocation and no thread-local storage.
BACKSTOP_EXPORT bool __backstop_xom_set_access_v1(bool Open);

/// Keeps, in read-only memory, the definitions that an executable's interposers
/// hide.
BACKSTOP_EXPORT void __backstop_xom_set_mask_successors_v1(
    backstop::xom::MaskFunction *Sigprocmask,
    backstop::xom::MaskFunction *PthreadSigmask);

/// Stands in for the function that \p Call names.
BACKSTOP_EXPORT int __backstop_xom_change_mask_v1(backstop::xom::MaskCall Call,
                                                  int How, const sigset_t *New,
                                                  sigset_t *Old);

#endif // BACKSTOP_MECHANISMS_XOM_XOMEXPORTS_H
