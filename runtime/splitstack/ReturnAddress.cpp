//===- ReturnAddress.cpp - An anchored function's return address ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function that calls setjmp, or calls libc for thread-local storage, keeps
// its return stack pointer in the mirror, just below the slot of its frame.
//
//===----------------------------------------------------------------------===//

#include "splitstack/Module.h"

using namespace backstop::splitstack;

extern "C"
    __attribute__((visibility("hidden"))) char __backstop_splitstack_exit[],
    __backstop_splitstack_call_below_return[],
    __backstop_splitstack_call_entry_below_return[];

/// \p Place is where the address would lie without the split stack.
extern "C" void *__backstop_splitstack_return_address(void *Place) {
  auto *Slot = reinterpret_cast<void **>(slotOf(uintptr_t(Place)));
  auto *Top = static_cast<void **>(Slot[-2]);
  // The runtime may have put itself in between.
  if (*Top == __backstop_splitstack_exit)
    return *Slot;
  if (*Top == __backstop_splitstack_call_below_return ||
      *Top == __backstop_splitstack_call_entry_below_return)
    return *static_cast<void **>(Top[1]);
  return *Top;
}
