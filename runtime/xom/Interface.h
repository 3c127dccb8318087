//===- Interface.h - What modules call in the runtime -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points of libbackstop-rt that the small archives call. Those
// archives may be linked against the shared runtime, so they can use nothing
// else of it. Instrumented code does not call these itself.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_INTERFACE_H
#define BACKSTOP_XOM_INTERFACE_H

#include "common/Base.h"
#include "xom/ABI.h"

namespace backstop::xom {

constexpr uintptr_t Gap = BACKSTOP_XOM_GAP, Reach = BACKSTOP_XOM_REACH;

enum class Response : unsigned {
  Recover = BACKSTOP_XOM_RECOVER,
  Abort = BACKSTOP_XOM_ABORT,
  Trap = BACKSTOP_XOM_TRAP
};

/// What a module's objects ask for.
enum Needs : unsigned {
  NeedsChecks = 1,
  WantsKeys = 2,
  NeedsKeys = 4, ///< Comes with WantsKeys.
};

/// A module's ELF header, and its code with the hole on either side.
struct Region {
  uintptr_t Header, Start, Bound;
};

/// The frame that a function builds by pushing rbp.
struct CallFrame {
  uintptr_t Bp, ReturnAddress;
};

} // namespace backstop::xom

/// Verifies a module's layout and provides \p Needs. \p Envp is as for
/// initCommon().
BACKSTOP_EXPORT void
__backstop_xom_start_module_v1(const backstop::xom::Region &Where,
                               unsigned Needs, backstop::xom::Response OnRead,
                               char **Envp);

/// Responds to a failed check of \p Address, made by the function that \p Pc,
/// \p Sp and \p Bp describe as a Frame does. Returns if the read may go ahead,
/// with the x87 and vector state unchanged.
BACKSTOP_EXPORT void
__backstop_xom_report_read_v1(uintptr_t Address, backstop::xom::Response OnRead,
                              uintptr_t Pc, uintptr_t Sp, uintptr_t Bp);

/// Under xom_all_modules, hides the code of all modules that are loaded.
BACKSTOP_EXPORT void __backstop_xom_protect_others_v1();

/// Executes the program again if that puts libraries above \p Code. In the
/// second run it returns the default stack size that threads should have, and
/// otherwise zero.
BACKSTOP_EXPORT size_t __backstop_xom_restore_order_v1(uintptr_t Code,
                                                       char **Argv,
                                                       char **Envp);

/// Opens or closes the key for this thread, and returns whether it was open.
/// Needs no relocation and no thread-local storage.
BACKSTOP_EXPORT bool __backstop_xom_set_access_v1(bool Open);

#endif // BACKSTOP_XOM_INTERFACE_H
