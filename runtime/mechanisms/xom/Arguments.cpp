//===- Arguments.cpp - Checks of the pointers that libc follows -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function that is also isolated calls only these, so they serve both.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;

static void check(const Checker &Guard, uintptr_t Address, bool IsRead) {
  xom::checkCode(Guard, Address, IsRead);
  if (checkIsolation)
    checkIsolation(Guard, Address, IsRead);
}

#define DEFINE_CHECKS(Name, OnRead)                                            \
  BACKSTOP_ARGUMENT_CHECKS(xom, check, Name, OnRead)
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CHECKS)
BACKSTOP_PRINTF_CHECK(xom, check)
