//===- Personality.cpp - Exceptions that enter protected code -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An unwinder that leaves unprotected code takes the return stack pointer from
// the r14 which that code saved, on the data stack. This puts the trusted copy
// in its place first, as an ordinary return does.
//
// The references are weak, so that a C program needs no unwinder.
//
//===----------------------------------------------------------------------===//

#include "splitstack/Module.h"

#include <dlfcn.h>
#include <unwind.h>

using namespace backstop;

#pragma weak _Unwind_GetCFA
#pragma weak _Unwind_GetGR
#pragma weak _Unwind_GetIPInfo
#pragma weak _Unwind_SetGR

/// The module that holds \p Code, or null if libc cannot tell without a lock.
static const void *moduleOf([[maybe_unused]] void *Code) {
#if __GLIBC_PREREQ(2, 35)
  dl_find_object Found;
  if (!_dl_find_object(Code, &Found))
    return Found.dlfo_link_map;
#endif
  return nullptr;
}

/// A process can hold several unwinders, and each knows only its own contexts.
static bool isOurUnwinder(void *Code) {
  return _Unwind_GetCFA && _Unwind_GetGR && _Unwind_GetIPInfo &&
         _Unwind_SetGR &&
         moduleOf(Code) == moduleOf(reinterpret_cast<void *>(_Unwind_GetGR));
}

extern "C" _Unwind_Reason_Code
__backstop_splitstack_personality(int, _Unwind_Action, _Unwind_Exception_Class,
                                  _Unwind_Exception *,
                                  _Unwind_Context *Context) {
  if (!isOurUnwinder(__builtin_return_address(0)))
    return _URC_CONTINUE_UNWIND;
  // The routine makes one call. Anywhere else, it was stopped by a signal.
  int WasInterrupted = 0;
  _Unwind_GetIPInfo(Context, &WasInterrupted);
  if (WasInterrupted)
    return _URC_CONTINUE_UNWIND;

  // The routines of Boundary.S add a little to the CFA.
  uintptr_t DataSp = alignDown(_Unwind_GetCFA(Context), sizeof(uintptr_t));
  uintptr_t Trusted =
      *reinterpret_cast<uintptr_t *>(splitstack::slotOf(DataSp) + 4);
  constexpr int R14 = 14;
  if (_Unwind_GetGR(Context, R14) != Trusted)
    _Unwind_SetGR(Context, R14, Trusted);
  return _URC_CONTINUE_UNWIND;
}
