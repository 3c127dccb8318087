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

/// Whether a call out has led straight to the entry whose return address is at
/// \p Top. The entry is not linked if other protected code has run in between,
/// such as a signal's handler. But the r14 that it has saved still tells.
static bool followsCallOut(uintptr_t Top) {
  const uintptr_t SavedR14 = loadWord(2 * (Top - State.Origin));
  return SavedR14 >> 63 && withoutTag(SavedR14) &&
         withoutTag(SavedR14) == followLink(Top);
}

/// \p Place is where the address would lie without the split stack.
extern "C" void *__backstop_splitstack_return_address(void *Place) {
  uintptr_t Top = loadWord(slotOf(uintptr_t(Place) + BACKSTOP_TOP_ANCHOR));
  // The runtime may have put itself in between.
  if (loadWord(Top) == uintptr_t(__backstop_splitstack_exit)) {
    const bool IsLinked = loadWord(Top + sizeof(uintptr_t)) == Linked;
    Top += BACKSTOP_ENTRY_DEPTH;
    if (IsLinked || followsCallOut(Top))
      Top = skipPadding(followLink(Top));
  }
  return reinterpret_cast<void *>(loadWord(Top));
}
