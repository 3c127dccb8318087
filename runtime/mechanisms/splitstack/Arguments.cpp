//===- Arguments.cpp - Checks of the pointers that libc follows -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Isolated functions call these, unless they also have the checks of xom.
//
//===----------------------------------------------------------------------===//

#include "services/checks/Arguments.h"
#include "mechanisms/splitstack/Isolation.h"

using namespace backstop;

static void check(const Checker &Guard, uintptr_t Address, PointerUse Use) {
  if (splitstack::isForbidden(Address, Use))
    Guard.fail(__backstop_splitstack_report_access_v1, Address, Guard.OnAccess);
}

#define DEFINE_CHECKS(Name, OnAccess)                                          \
  BACKSTOP_ARGUMENT_CHECKS(splitstack, check, Name, OnAccess)
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CHECKS)
BACKSTOP_PRINTF_CHECK(splitstack, check)
