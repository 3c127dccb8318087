//===- Switch.cpp - Around a switch of tasks ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// swapcontext and setjmp do not cross the boundary, since their contexts may be
// resumed more than once. Nor does inline assembly. So compiled code keeps a
// hash of its return stack across them, to notice what Crossings.cpp describes.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Module.h"

using namespace backstop::splitstack;

/// Called with zero before the switch, and with that call's result after it.
extern "C" uintptr_t __backstop_splitstack_check_switch(uintptr_t Expected) {
  // Before start-up the return stack does not lie in the mirror.
  if (!State.Ready)
    return 0;
  const uintptr_t Sp = uintptr_t(__builtin_dwarf_cfa());
  return __backstop_splitstack_check_switch_v2(slotOf(Sp) + BACKSTOP_PARKED,
                                               Expected);
}
