//===- Mismatch.cpp - A return address that differs from its copy ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes a failed check to the common layer, lends the shadow stack to its
// unwinder, and repairs the return address if the program is to go on.
//
//===----------------------------------------------------------------------===//

#include "common/Peek.h"
#include "common/Registers.h"
#include "mirror/Process.h"
#include "shadowstack/Overwrite.h"
#include "shadowstack/traditional/Entries.h"

#include <asm/prctl.h>

using namespace backstop;

/// Asks both layouts. %gs:(Slot / 2) need not be mapped for a wild \p Slot.
static uintptr_t readShadow(uintptr_t Slot) {
  uintptr_t Saved = traditional::findSaved(Slot);
  if (Saved || isOnlyTraditional())
    return Saved;
  uintptr_t Base = 0;
  sys(SYS_arch_prctl, ARCH_GET_GS, &Base);
  return Base ? peekOrZero(Base + Slot / 2) : 0;
}

extern "C" void
__backstop_shadowstack_handle_mismatch(const SavedRegisters &Registers,
                                       bool Recoverable) {
  // The function has already taken its frame down, so rbp is its caller's.
  uintptr_t Slot = Registers.callerSp();
  uintptr_t &ReturnAddress = *reinterpret_cast<uintptr_t *>(Slot);
  Violation What = {};
  What.Kind = "return-address-mismatch";
  What.Subject = "return address";
  What.Address = Slot;
  What.Expected =
      decryptReturnAddress(Registers.ReturnAddress - 1, Registers.Argument);
  What.Found = ReturnAddress;
  // After a pivot there is no saved address to go on with.
  What.Recoverable = Recoverable && What.Expected;
  What.Site = {Registers.ReturnAddress, Slot, Registers.Rbp};
  What.Caller = {What.Expected, Slot + sizeof(Slot), Registers.Rbp};
  What.Saved = readShadow;
  What.Hint = BACKSTOP_OVERWRITE_HINT
      "\nHINT: a scheduler that copies stacks (greenlet, libaco) causes this "
      "too, unless it calls __backstop_save_return_addresses and "
      "__backstop_restore_return_addresses.";
  reportOverwrite(What);
  ReturnAddress = Registers.Argument;
}
