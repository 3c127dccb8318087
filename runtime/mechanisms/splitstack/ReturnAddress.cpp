//===- ReturnAddress.cpp - An anchored function's return address ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function that asks for its return address has an anchor at the top of its
// frame, which points to that address.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Module.h"

using namespace backstop::splitstack;

extern "C"
    __attribute__((visibility("hidden"))) char __backstop_splitstack_exit[];

/// \p Place is where the address would lie without the split stack.
extern "C" void *__backstop_splitstack_return_address(void *Place) {
  uintptr_t Top = loadWord(slotOf(uintptr_t(Place) + BACKSTOP_TOP_ANCHOR));
  // The runtime may have put itself in between.
  if (loadWord(Top) == uintptr_t(__backstop_splitstack_exit)) {
    const bool IsLinked = loadWord(Top + sizeof(uintptr_t)) == Linked;
    Top += BACKSTOP_ENTRY_DEPTH;
    if (IsLinked)
      Top = skipPadding(followLink(Top));
  }
  return reinterpret_cast<void *>(loadWord(Top));
}
