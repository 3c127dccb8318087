//===- Unwind.cpp - Stack traces of smashed stacks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Call frame information says where each return address lies. The stack's
// value is believed if it looks like one, and otherwise the saved copy. A frame
// that is described by rbp is lost when rbp is, and is then searched for.
//
//===----------------------------------------------------------------------===//

#include "common/Unwind.h"
#include "common/CodeShape.h"
#include "common/FrameRule.h"
#include "common/KeyRights.h"
#include "common/Peek.h"

#include <sys/ucontext.h>

namespace backstop {

constexpr uintptr_t Word = sizeof(uintptr_t);

namespace {

class Unwinder {
public:
  Unwinder(Frame Start, SavedReturnAddress Saved)
      : Current(Start), Saved(Saved) {}

  uintptr_t instruction() const { return Current.instruction(); }
  bool usedSavedCopy() const { return UsedSavedCopy; }

  /// Moves to the caller; false if there is none to be found.
  bool step();

private:
  uintptr_t savedCopy(uintptr_t Slot) const { return Saved ? Saved(Slot) : 0; }
  bool leaveSignalFrame();
  bool returnThrough(uintptr_t Slot, uintptr_t Callee = 0);
  bool searchForSlot();
  bool stepWithoutRule();

  Frame Current;
  SavedReturnAddress Saved;
  FrameRule Rule = {};
  bool UsedSavedCopy = false;
};

} // namespace

bool Unwinder::leaveSignalFrame() {
  gregset_t Registers;
  if (!peek(Current.Sp + offsetof(ucontext_t, uc_mcontext.gregs), Registers))
    return false;
  Frame Context = {uintptr_t(Registers[REG_RIP]), uintptr_t(Registers[REG_RSP]),
                   uintptr_t(Registers[REG_RBP])};
  // An overflow in a handler can run over the saved context too.
  if (!isReadable(Context.Pc) && !isReadable(Context.Sp))
    return stepWithoutRule();
  Current = Context;
  Current.Interrupted = true;
  return true;
}

/// Moves to the caller if \p Slot yields a return address, from a call that
/// can have reached \p Callee if that is given.
bool Unwinder::returnThrough(uintptr_t Slot, uintptr_t Callee) {
  auto Fits = [&](uintptr_t Address) {
    return isReturnAddress(Address) &&
           (!Callee || mayHaveCalled(Address, Callee));
  };
  uintptr_t Address;
  if (Slot % Word || !peek(Slot, Address))
    return false;
  bool IsIntact = Fits(Address);
  if (!IsIntact && !Fits(Address = savedCopy(Slot)))
    return false;

  uintptr_t Cfa = Slot + Word;
  if (Rule.SavedRbpOffset)
    Current.Bp = peekOrZero(Cfa + Rule.SavedRbpOffset);
  Current.Pc = Address;
  Current.Sp = Cfa;
  Current.Interrupted = false;
  UsedSavedCopy = !IsIntact;
  return true;
}

/// The ABI puts return addresses one word below a 16-byte boundary.
static uintptr_t firstSlotFrom(uintptr_t Address) {
  return alignUp(Address + Word, 2 * Word) - Word;
}

constexpr uintptr_t MaxSearch = 256 * 1024;

bool Unwinder::searchForSlot() {
  // Skipping what the prologue allocated skips the stale return addresses in
  // it, and lands on the slot unless the frame grew later.
  uintptr_t Start = Current.Sp;
  if (Rule.CfaBase == FrameRule::Rbp)
    Start += bytesAllocatedAt(Rule.FramePointerSetAt) + Rule.CfaOffset - Word;
  for (uintptr_t Slot = firstSlotFrom(Start);
       Slot - Start < MaxSearch && isReadable(Slot); Slot += 2 * Word)
    if (returnThrough(Slot, Rule.FunctionStart))
      return true;
  return false;
}

/// Tries a frame pointer, and then the next slot that matches its saved copy.
bool Unwinder::stepWithoutRule() {
  Rule = {};
  // A PLT entry and the target of a wild call have no frame yet.
  if (Current.Interrupted && returnThrough(Current.Sp))
    return true;
  Rule.SavedRbpOffset = -2 * intptr_t(Word);
  if (Current.Bp - Current.Sp < MaxSearch && returnThrough(Current.Bp + Word))
    return true;
  uintptr_t Value;
  for (uintptr_t Slot = firstSlotFrom(Current.Sp);
       Slot - Current.Sp < MaxSearch && peek(Slot, Value); Slot += 2 * Word)
    if (Value && Value == savedCopy(Slot) && returnThrough(Slot))
      return true;
  return false;
}

bool Unwinder::step() {
  UsedSavedCopy = false;
  if (!findFrameRule(instruction(), Rule))
    return stepWithoutRule();
  if (Rule.IsOutermost)
    return false;
  if (Rule.IsSignalFrame)
    return leaveSignalFrame();
  if (Rule.CfaBase == FrameRule::Rsp)
    return returnThrough(Current.Sp + Rule.CfaOffset - Word);
  if (Rule.CfaBase == FrameRule::Rbp) {
    uintptr_t Slot = Current.Bp + Rule.CfaOffset - Word;
    if (returnThrough(Slot))
      return true;
    // A sound rbp with no return address above it is the end of the trail.
    if (Slot - Current.Sp < MaxSearch && isReadable(Slot))
      return false;
  }
  return searchForSlot();
}

void StackTrace::unwind(Frame Start, SavedReturnAddress Saved) {
  // The walk looks at code, which a protection key may hide.
  const uint32_t Rights = machineHasKeys() ? keyRights() : 0;
  if (Rights)
    setKeyRights(0);
  Unwinder Walk(Start, Saved);
  while (Size < MaxSize) {
    Pcs[Size++] = Walk.instruction();
    Restored += Walk.usedSavedCopy();
    if (!Walk.step())
      break;
  }
  if (Rights)
    setKeyRights(Rights);
}

} // namespace backstop
