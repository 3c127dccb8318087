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

static uintptr_t check(void *Sp, size_t MostFrame, uintptr_t Expected) {
  // Before start-up the return stack does not lie in the mirror.
  if (!State.Ready)
    return 0;
  return __backstop_splitstack_check_switch_v3(
      slotOf(uintptr_t(Sp)) + BACKSTOP_PARKED, MostFrame, Expected);
}

/// Called with zero before swapcontext, and with that call's result after it.
extern "C" uintptr_t __backstop_splitstack_check_switch(uintptr_t Expected) {
  return check(__builtin_dwarf_cfa(), SIZE_MAX, Expected);
}

/// The same for any other switch. A task may then live below a large frame,
/// while another task runs in that frame and overwrites its return address.
extern "C" uintptr_t __backstop_splitstack_check_jump(uintptr_t Expected) {
  constexpr size_t SmallestTaskStack = 7 << 10;
  return check(__builtin_dwarf_cfa(), SmallestTaskStack, Expected);
}
