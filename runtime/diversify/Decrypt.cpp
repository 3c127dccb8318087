//===- Decrypt.cpp - Return addresses for those who need them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "common/FrameRule.h"
#include "common/ReturnKeys.h"
#include "diversify/Interface.h"
#include "xom/Interface.h"

#include <unwind.h>

using namespace backstop;

struct Bases {
  void *Text, *Data, *Function;
};

// Both libgcc and LLVM's libunwind have this, but not in <unwind.h>.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const void *_Unwind_Find_FDE(const void *Pc, Bases *Found);

static uint64_t readKey(uintptr_t From, intptr_t Step) {
  bool WasOpen = __backstop_xom_set_access_v1(true);
  uint64_t Key = findKey(From, /*End=*/0, Step);
  __backstop_xom_set_access_v1(WasOpen);
  return Key;
}

/// For __builtin_return_address(0).
extern "C" uintptr_t __backstop_diversify_decrypt(uintptr_t Address) {
  return isEncrypted(Address)
             ? Address ^ readKey(uintptr_t(__builtin_return_address(0)), -1)
             : Address;
}

/// The frame is being left, so its address may stay decrypted. The unwinder
/// then has no need to read the key, which it may not be allowed to.
extern "C" _Unwind_Reason_Code
__backstop_diversify_personality(int, _Unwind_Action, _Unwind_Exception_Class,
                                 _Unwind_Exception *,
                                 _Unwind_Context *Context) {
  int WasInterrupted = 0;
  uintptr_t Pc = _Unwind_GetIPInfo(Context, &WasInterrupted);
  Pc -= !WasInterrupted;
  Bases Found;
  intptr_t Offset = 0;
  const void *Entry = _Unwind_Find_FDE(reinterpret_cast<void *>(Pc), &Found);
  unsigned Base = Entry ? __backstop_diversify_find_frame_v1(Entry, Pc, &Offset)
                        : unsigned(NoRegister);
  if (Base == NoRegister)
    return _URC_CONTINUE_UNWIND;
  // This is the callee's canonical frame address, and so the frame's rsp.
  uintptr_t Frame =
      Base == DwarfRsp ? _Unwind_GetCFA(Context) : _Unwind_GetGR(Context, Base);
  uintptr_t &Address = reinterpret_cast<uintptr_t *>(Frame + Offset)[-1];
  if (isEncrypted(Address))
    Address ^= readKey(uintptr_t(Found.Function), 1);
  return _URC_CONTINUE_UNWIND;
}
