//===- Mismatch.cpp - A return address that differs from its copy ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes a failed check to the core, lends the shadow stack to its
// unwinder, and repairs the return address if the program is to go on.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Registers.h"
#include "core/Hooks.h"
#include "mechanisms/shadowstack/Overwrite.h"
#include "os/Peek.h"
#include "os/x86_64/Segment.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Segment.h"

using namespace backstop;

/// Asks both layouts. %gs:(Slot / 2) need not be mapped for a wild \p Slot.
static uintptr_t readShadow(uintptr_t Slot) {
  for (auto *Find : hook::FindReturnAddress)
    if (uintptr_t Saved = Find(Slot))
      return Saved;
  if (runsWithoutMirror())
    return 0;
  uintptr_t Base = 0;
  os::getGsBase(Base);
  return Base ? peekOrZero(Base + Slot / 2) : 0;
}

/// How deep the calls of hintFor() go.
static constexpr size_t HintDepth = 64;

#define COPYING_HINT                                                           \
  "\nHINT: a scheduler that copies stacks (greenlet, libaco) causes this "     \
  "too, unless it calls __backstop_save_return_addresses and "                 \
  "__backstop_restore_return_addresses."

/// Names what else than an attack can look like \p What. An attacker can choose
/// the evidence, so it decides nothing but the wording.
__attribute__((noinline)) static const char *hintFor(const Violation &What) {
  const BaseState Base = hasMirror() ? classifyBase() : BaseState::Mirror;
  if (Base == BaseState::Foreign)
    return "the program has set this thread's %gs base, which the shadow stack "
           "needs; leave %gs alone, or use "
           "-fsanitize-shadowstack-layout=traditional.";
  if (Base == BaseState::Unset)
    return "this thread has no %gs base: the program has cleared it, or a "
           "fibre has moved to a thread that is older than the protected "
           "library and could not be given the base. Load the library before "
           "starting such threads.";
  // The kernel's trampoline starts a page.
  if (What.Found && What.Found % PageSize == 0 && What.Expected)
    return BACKSTOP_OVERWRITE_HINT
        "\nHINT: a return probe causes this too, unless it is on the "
        "function's first instruction; move it there, and build without "
        "-fsanitize-shadowstack-save=call-site.";
  if (What.Expected)
    return BACKSTOP_OVERWRITE_HINT COPYING_HINT
        " So does a tracer that replaces return addresses (uftrace), unless "
        "the traced functions are excluded.";
  // Only the traditional layout keeps return addresses outside the mirror.
  if (hook::FindReturnAddress.first())
    return "no address was saved for this frame, so the stack pointer may have "
           "been overwritten.\nHINT: a fibre or signal stack inside the "
           "thread's own causes this too, unless __backstop_note_stack is "
           "called for it." BACKSTOP_HANDLER_HINT COPYING_HINT;
  return "no address was saved for this frame, so the stack pointer may have "
         "been overwritten." COPYING_HINT;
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
      decodeReturnAddress(Registers.ReturnAddress - 1, Registers.Argument);
  What.Found = ReturnAddress;
  // After a pivot there is no saved address to go on with.
  What.Recoverable = Recoverable && What.Expected;
  What.Site = {Registers.ReturnAddress, Slot, Registers.Rbp};
  What.Caller = {What.Expected, Slot + sizeof(Slot), Registers.Rbp};
  What.Saved = readShadow;
  What.Hint = hintFor(What);
  forgetOrigin(HintDepth);
  reportOverwrite(What);
  ReturnAddress = Registers.Argument;
}

/// The compiler calls this where a function that sets the base needs it again.
BACKSTOP_EXPORT void __backstop_shadowstack_check_base_v1() { requireBase(); }
