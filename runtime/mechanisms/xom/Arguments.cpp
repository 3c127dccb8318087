//===- Arguments.cpp - Checks of the pointers that libc follows -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function that has another mechanism's range checks too calls only these
// entry points, so they run that mechanism's tests as well.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;

static void check(const Checker &Guard, uintptr_t Address, PointerUse Use) {
  xom::checkCode(Guard, Address, Use);
  runListedTests(Guard, Address, Use);
}

#define DEFINE_CHECKS(Name, OnRead)                                            \
  BACKSTOP_ARGUMENT_CHECKS(xom, check, Name, OnRead)
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CHECKS)
BACKSTOP_PRINTF_CHECK(xom, check)
