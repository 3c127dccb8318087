//===- DiversifyExports.h - The mechanism's entry points ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points of libbackstop-rt that libbackstop-module.a calls.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_DIVERSIFY_DIVERSIFYEXPORTS_H
#define BACKSTOP_MECHANISMS_DIVERSIFY_DIVERSIFYEXPORTS_H

#include "base/Base.h"

#include <unwind.h>

namespace backstop::diversify {
using Tracer = _Unwind_Reason_Code (*)(_Unwind_Trace_Fn, void *);
} // namespace backstop::diversify

/// Keeps, in read-only memory, the _Unwind_Backtrace that an executable's
/// interposer hides. It is null until it is set.
BACKSTOP_EXPORT void
__backstop_diversify_set_tracer_v1(backstop::diversify::Tracer Next);
BACKSTOP_EXPORT backstop::diversify::Tracer
__backstop_diversify_get_tracer_v1();

/// Readies reports and traces. \p Envp is as for initCommon().
BACKSTOP_EXPORT void __backstop_diversify_start_v1(char **Envp);

namespace backstop {
/// Names the step at which drawing a module's keys failed. Modules pass these
/// numbers to the runtime, so they are fixed.
enum class KeyStep : long { ProtectCode = 10, GetRandom = 318 };
} // namespace backstop

/// Reports that \p Step failed with \p Error, and does not return.
BACKSTOP_EXPORT void
__backstop_diversify_report_no_keys_v1(backstop::KeyStep Step, long Error);

/// Gives its caller's __builtin_return_address(Level), or zero. Protected code
/// calls this itself.
BACKSTOP_EXPORT uintptr_t
__backstop_diversify_return_address_v1(unsigned Level);

/// Finds the canonical frame address at \p Pc from the unwind table's \p Entry,
/// as \p Offset from the register whose DWARF number is returned.
BACKSTOP_EXPORT unsigned __backstop_diversify_find_frame_v1(const void *Entry,
                                                            uintptr_t Pc,
                                                            intptr_t *Offset);

/// Reports that the decoy return address at \p Pc has been used. It does not
/// return.
BACKSTOP_EXPORT void __backstop_diversify_report_tripwire_v1(uintptr_t Pc);

#endif // BACKSTOP_MECHANISMS_DIVERSIFY_DIVERSIFYEXPORTS_H
