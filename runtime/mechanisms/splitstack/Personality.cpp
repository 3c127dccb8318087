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

#include "mechanisms/splitstack/Module.h"

#include <link.h>
#include <unwind.h>

using namespace backstop;

#pragma weak _Unwind_GetCFA
#pragma weak _Unwind_GetGR
#pragma weak _Unwind_GetIPInfo
#pragma weak _Unwind_SetGR

Range splitstack::findUnwinder() {
  Range Found = {};
  if (_Unwind_GetCFA && _Unwind_GetGR && _Unwind_GetIPInfo && _Unwind_SetGR)
    dl_iterate_phdr(
        [](dl_phdr_info *Module, size_t, void *Result) {
          for (unsigned I = 0; I < Module->dlpi_phnum; ++I) {
            const Elf64_Phdr &Segment = Module->dlpi_phdr[I];
            const uintptr_t Start = Module->dlpi_addr + Segment.p_vaddr;
            const Range Memory = {Start, Start + Segment.p_memsz};
            if (Segment.p_type == PT_LOAD &&
                Memory.contains(uintptr_t(_Unwind_GetGR))) {
              *static_cast<Range *>(Result) = Memory;
              return 1;
            }
          }
          return 0;
        },
        &Found);
  return Found;
}

extern "C" _Unwind_Reason_Code
__backstop_splitstack_personality(int, _Unwind_Action, _Unwind_Exception_Class,
                                  _Unwind_Exception *,
                                  _Unwind_Context *Context) {
  // A process can hold several unwinders, and each knows only its own contexts.
  if (!splitstack::State.Unwinder.contains(
          uintptr_t(__builtin_return_address(0))))
    return _URC_CONTINUE_UNWIND;
  // Anywhere but at a call, the routine was stopped by a signal.
  int WasInterrupted = 0;
  _Unwind_GetIPInfo(Context, &WasInterrupted);
  if (WasInterrupted)
    return _URC_CONTINUE_UNWIND;

  constexpr int R14 = 14;
  const uintptr_t Place =
      splitstack::slotOf(_Unwind_GetCFA(Context)) + BACKSTOP_PARKED;
  const uintptr_t Found = _Unwind_GetGR(Context, R14);
  if (splitstack::loadWord(Place) == Found)
    return _URC_CONTINUE_UNWIND;
  __backstop_splitstack_resume_v2(Place, Found);
  const uintptr_t Trusted = splitstack::loadWord(Place);
  if (splitstack::withoutTag(Trusted) != splitstack::withoutTag(Found))
    _Unwind_SetGR(Context, R14, Trusted);
  return _URC_CONTINUE_UNWIND;
}
