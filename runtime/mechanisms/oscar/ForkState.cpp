//===- ForkState.cpp - Whether a fork is under way ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/ForkState.h"

namespace backstop::oscar {

static bool IsUnderWay;
static thread_local bool SharesDescriptors;

bool isForkUnderWay() { return IsUnderWay; }

void setForkUnderWay(bool Value) { IsUnderWay = Value; }

bool childSharesDescriptors() { return SharesDescriptors; }

void setChildSharesDescriptors(bool Value) { SharesDescriptors = Value; }

} // namespace backstop::oscar
