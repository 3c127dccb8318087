//===- OptOut.cpp - Entering and leaving a function that may read code ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The token says only whether the key was open already, so that calls can nest
// and a forged one reaches no other key.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/XOMExports.h"

static bool setAccess(bool Open) {
  // An ifunc resolver may run before this GOT entry has been filled in.
  auto *Set = __backstop_xom_set_access_v1;
  asm("" : "+r"(Set));
  return Set && Set(Open);
}

/// This token differs from the values that an overflow is likely to leave.
constexpr unsigned WasOpen = 0x9e00a70d;

extern "C" unsigned __backstop_xom_open_v1() {
  return setAccess(true) ? WasOpen : 0;
}

extern "C" void __backstop_xom_close_v1(unsigned Token) {
  if (Token != WasOpen)
    setAccess(false);
}
