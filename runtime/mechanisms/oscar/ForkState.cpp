//===- ForkState.cpp - Whether a fork is under way ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/ForkState.h"

namespace backstop::oscar {

static bool IsUnderWay;

bool isForkUnderWay() { return IsUnderWay; }

void setForkUnderWay(bool Value) { IsUnderWay = Value; }

} // namespace backstop::oscar
