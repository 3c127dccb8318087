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
// Split-stack frames have exact rules instead. The routines between them and
// other frames are left out of a trace, unless a signal has stopped one.
//
//===----------------------------------------------------------------------===//

#include "common/Unwind.h"
#include "common/CodeShape.h"
#include "common/FrameRule.h"
#include "common/KeyRights.h"
#include "common/Peek.h"
#include "common/ReturnKeys.h"

namespace backstop {

constexpr uintptr_t Word = sizeof(uintptr_t);

/// Only encryption gives the return address as a value.
static uintptr_t decrypt(const FrameRule &Rule, uintptr_t Address) {
  if (Rule.ReturnAddress.Kind != RegisterRule::IsExpression ||
      !isEncrypted(Address))
    return Address;
  return Address ^ findKey(Rule.FunctionStart, Rule.FunctionEnd, 1);
}

namespace {

class Unwinder {
public:
  Unwinder(Frame Start, SavedReturnAddress Saved)
      : Current(Start), Saved(Saved) {
    findRule();
  }

  const Frame &frame() const { return Current; }
  bool usedSavedCopy() const { return UsedSavedCopy; }
  bool isInBoundary() const { return isEntering() || isCallingOut(); }

  /// Moves to the caller; false if there is none to be found.
  bool step();

private:
  uintptr_t savedCopy(uintptr_t Slot) const { return Saved ? Saved(Slot) : 0; }
  void findRule() { HasRule = findFrameRule(Current.instruction(), Rule); }
  bool isExact() const {
    return HasRule && !Rule.IsSignalFrame &&
           (Rule.ReturnAddress.Kind == RegisterRule::InRegister ||
            Rule.ReturnAddress.Kind == RegisterRule::AtExpression);
  }
  /// From the return address to the frame's end. A decoy may lie between.
  uintptr_t slotToCfa() const {
    return Rule.ReturnAddress.Kind == RegisterRule::AtOffset
               ? -Rule.ReturnAddress.Operand
               : Word;
  }
  // splitstack/Boundary.S sets its two routines apart by their CFA.
  bool isEntering() const {
    return isExact() && !Current.Interrupted && Rule.CfaOffset % Word == 1 &&
           Rule.R14.Kind != RegisterRule::IsExpression;
  }
  bool isCallingOut() const {
    return isExact() && !Current.Interrupted && Rule.CfaBase == DwarfRsp &&
           Rule.CfaOffset == 2;
  }
  void recoverR14();
  bool stepExactly();
  bool moveToCaller();
  bool leaveSignalFrame();
  bool returnThrough(uintptr_t Slot, uintptr_t Callee = 0);
  bool searchForSlot();
  bool stepWithoutRule();

  Frame Current;
  SavedReturnAddress Saved;
  FrameRule Rule = {};
  bool HasRule = false, UsedSavedCopy = false;
  /// Those of the last signal frame.
  gregset_t Context = {};
};

} // namespace

/// At a boundary the mirror tells what r14 is, even if its saved copy is lost.
void Unwinder::recoverR14() {
  uintptr_t Origin = returnStackOrigin();
  if (Origin && isCallingOut())
    Current.R14 = peekOrZero(Origin + Current.Sp / 2 + Word / 2);
  else if (isEntering() && isInReturnStacks(Current.Sp))
    Current.R14 = 2 * (Current.Sp - Origin) + Word;
}

bool Unwinder::stepExactly() {
  recoverR14();
  RegisterValues Registers = {};
  Registers[DwarfRbp] = Current.Bp;
  Registers[DwarfRsp] = Current.Sp;
  Registers[DwarfR14] = Current.R14;
  if (Current.Interrupted) {
    Registers[DwarfRax] = Context[REG_RAX];
    Registers[DwarfR11] = Context[REG_R11];
  }
  auto ValueOf = [&](uintptr_t Register) {
    return Register < DwarfReturnAddress ? Registers[Register] : 0;
  };
  const uintptr_t Cfa = Rule.CfaBase == NoRegister
                            ? evaluate(Rule.CfaExpression, Registers, 0)
                            : ValueOf(Rule.CfaBase) + Rule.CfaOffset;
  auto Follow = [&](RegisterRule How, uintptr_t Usual) {
    switch (How.Kind) {
    case RegisterRule::AtOffset:
      return peekOrZero(Cfa + How.Operand);
    case RegisterRule::InRegister:
      return ValueOf(How.Operand);
    case RegisterRule::AtExpression:
      return peekOrZero(evaluate(How.Operand, Registers, Cfa));
    case RegisterRule::IsExpression:
      return evaluate(How.Operand, Registers, Cfa);
    case RegisterRule::Usual:
      break;
    }
    return Usual;
  };
  Current = {Follow(Rule.ReturnAddress, 0), Follow(Rule.Rsp, Cfa),
             Follow(Rule.Rbp, Current.Bp), /*Interrupted=*/false,
             Follow(Rule.R14, Current.R14)};
  return isReturnAddress(Current.Pc);
}

bool Unwinder::leaveSignalFrame() {
  if (!peek(Current.Sp + offsetof(ucontext_t, uc_mcontext.gregs), Context))
    return false;
  const Frame Stopped = Frame::from(Context);
  // An overflow in a handler can run over the saved context too.
  if (!isReadable(Stopped.Pc) && !isReadable(Stopped.Sp))
    return stepWithoutRule();
  Current = Stopped;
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
  bool IsIntact = Fits(Address = decrypt(Rule, Address));
  if (!IsIntact && !Fits(Address = decrypt(Rule, savedCopy(Slot))))
    return false;

  uintptr_t Cfa = Slot + slotToCfa();
  if (Rule.Rbp.Kind == RegisterRule::AtOffset)
    Current.Bp = peekOrZero(Cfa + Rule.Rbp.Operand);
  if (Rule.R14.Kind == RegisterRule::AtOffset)
    Current.R14 = peekOrZero(Cfa + Rule.R14.Operand);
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
  if (Rule.CfaBase == DwarfRbp)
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
  Rule.Rbp = {RegisterRule::AtOffset, -2 * intptr_t(Word)};
  if (Current.Bp - Current.Sp < MaxSearch && returnThrough(Current.Bp + Word))
    return true;
  uintptr_t Value;
  for (uintptr_t Slot = firstSlotFrom(Current.Sp);
       Slot - Current.Sp < MaxSearch && peek(Slot, Value); Slot += 2 * Word)
    if (Value && Value == savedCopy(Slot) && returnThrough(Slot))
      return true;
  return false;
}

bool Unwinder::moveToCaller() {
  if (!HasRule)
    return stepWithoutRule();
  if (Rule.IsOutermost)
    return false;
  if (Rule.IsSignalFrame)
    return leaveSignalFrame();
  if (isExact())
    return stepExactly();
  if (Rule.CfaBase == DwarfRsp)
    return returnThrough(Current.Sp + Rule.CfaOffset - slotToCfa());
  if (Rule.CfaBase == DwarfRbp) {
    uintptr_t Slot = Current.Bp + Rule.CfaOffset - slotToCfa();
    if (returnThrough(Slot))
      return true;
    // A sound rbp with no return address above it is the end of the trail.
    if (Slot - Current.Sp < MaxSearch && isReadable(Slot))
      return false;
  }
  return searchForSlot();
}

bool Unwinder::step() {
  UsedSavedCopy = false;
  if (!moveToCaller())
    return false;
  findRule();
  return true;
}

Frame skipBoundary(Frame Start) {
  if (!returnStackOrigin() || Start.Interrupted)
    return Start;
  Unwinder Walk(Start, nullptr);
  return Walk.isInBoundary() && Walk.step() ? Walk.frame() : Start;
}

Frame skipTo(Frame Start, uintptr_t Pc) {
  AllKeysOpen Access;
  Unwinder Walk(Start, nullptr);
  for (unsigned Steps = 0; Steps < 32 && Walk.step(); ++Steps)
    if (Walk.frame().Pc == Pc)
      return Walk.frame();
  return Start;
}

uintptr_t decryptReturnAddress(uintptr_t Pc, uintptr_t Address) {
  FrameRule Rule;
  if (!isEncrypted(Address) || !findFrameRule(Pc, Rule))
    return Address;
  AllKeysOpen Access;
  return decrypt(Rule, Address);
}

void StackTrace::unwind(Frame Start, SavedReturnAddress Saved, unsigned Limit) {
  AllKeysOpen Access;
  Unwinder Walk(Start, Saved);
  // At most two routines of the boundary lie between any two other frames.
  for (unsigned Steps = 0; Size < Limit && Steps < 3 * Limit; ++Steps) {
    if (!Walk.isInBoundary())
      Pcs[Size++] = Walk.frame().instruction();
    Restored += Walk.usedSavedCopy();
    if (!Walk.step())
      break;
  }
}

} // namespace backstop
