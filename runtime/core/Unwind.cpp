//===- Unwind.cpp - Stack traces of smashed stacks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Call frame information says where each return address lies. The stack's
// value is believed if it looks like one, and otherwise the saved copy. A frame
// that is described by another register than rsp is lost when that register is,
// and is then searched for. That is the last resort, because a search can take
// a stale return address for the frame's own.
//
// Frames that use two stacks have exact rules instead. The boundary routines
// between them and other frames are left out of a trace, unless a signal has
// stopped one.
//
//===----------------------------------------------------------------------===//

#include "core/Unwind.h"
#include "arch/x86_64/Context.h"
#include "arch/x86_64/KeyRights.h"
#include "core/CodeShape.h"
#include "core/FrameRule.h"
#include "core/Hooks.h"
#include "os/Peek.h"

namespace backstop {

constexpr uintptr_t Word = sizeof(uintptr_t);

/// Returns the address that a frame with \p Rule has stored as \p Stored.
static uintptr_t decode(const FrameRule &Rule, uintptr_t Stored) {
  auto *Decode = hook::DecodeReturnAddress.first();
  return Decode ? Decode(Rule, Stored) : Stored;
}

uintptr_t Frame::dataSp() const {
  for (auto *IsOnReturnStack : hook::IsOnReturnStack)
    if (IsOnReturnStack(Sp))
      return R14;
  return Sp;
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
  bool isInBoundary() const {
    return HasRule && Rule.IsBoundary && !Current.Interrupted;
  }

  /// Moves to the caller; false if there is none to be found.
  bool step();

private:
  uintptr_t savedCopy(uintptr_t Slot) const { return Saved ? Saved(Slot) : 0; }
  void findRule() { HasRule = findFrameRule(Current.instruction(), Rule); }
  bool isExact() const {
    return HasRule && !Rule.IsSignalFrame &&
           (Current.Sp % 2 || Rule.IsBoundary ||
            Rule.R14.Kind == RegisterRule::IsExpression ||
            Rule.ReturnAddress.Kind == RegisterRule::InRegister ||
            Rule.ReturnAddress.Kind == RegisterRule::AtExpression);
  }
  /// Returns the distance from the return address to the frame's end. A decoy
  /// may lie between them.
  uintptr_t slotToCfa() const {
    return Rule.ReturnAddress.Kind == RegisterRule::AtOffset
               ? -Rule.ReturnAddress.Operand
               : Word;
  }
  uintptr_t valueOf(uintptr_t Register) const;
  uintptr_t evaluateHere(uintptr_t Expression, uintptr_t Cfa) const;
  uintptr_t findCfa() const;
  uintptr_t follow(RegisterRule How, uintptr_t Cfa, uintptr_t Usual) const;
  void leaveFrame(uintptr_t Cfa, uintptr_t Pc);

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
  /// The registers that the most recent signal frame saved.
  mcontext_t Context = {};
};

} // namespace

/// The current frame's \p Register, by DWARF's number, or zero if not known.
uintptr_t Unwinder::valueOf(uintptr_t Register) const {
  switch (Register) {
  case DwarfRbx:
    return Current.Bx;
  case DwarfRbp:
    return Current.Bp;
  case DwarfRsp:
    return Current.Sp;
  case DwarfR14:
    return Current.R14;
  case DwarfReturnAddress:
    return Current.Pc;
  default:
    break;
  }
  return Current.Interrupted && Register < DwarfReturnAddress
             ? arch::getDwarfRegister(Context, Register)
             : 0;
}

uintptr_t Unwinder::evaluateHere(uintptr_t Expression, uintptr_t Cfa) const {
  RegisterValues Registers;
  for (unsigned I = 0; I <= DwarfReturnAddress; ++I)
    Registers[I] = valueOf(I);
  return evaluate(Expression, Registers, Cfa);
}

/// The frame's canonical frame address, or zero if it cannot be told.
uintptr_t Unwinder::findCfa() const {
  if (Rule.CfaBase == NoRegister)
    return evaluateHere(Rule.CfaExpression, 0);
  uintptr_t Base = valueOf(Rule.CfaBase);
  return Base ? Base + Rule.CfaOffset : 0;
}

/// The value that \p How gives a register in the caller, or else \p Usual.
uintptr_t Unwinder::follow(RegisterRule How, uintptr_t Cfa,
                           uintptr_t Usual) const {
  switch (How.Kind) {
  case RegisterRule::AtOffset:
    return peekOrZero(Cfa + How.Operand);
  case RegisterRule::InRegister:
    return valueOf(How.Operand);
  case RegisterRule::AtExpression:
    return peekOrZero(evaluateHere(How.Operand, Cfa));
  case RegisterRule::IsExpression:
    return evaluateHere(How.Operand, Cfa);
  case RegisterRule::Usual:
    break;
  }
  return Usual;
}

/// Moves to the caller, which is at \p Pc.
void Unwinder::leaveFrame(uintptr_t Cfa, uintptr_t Pc) {
  Current = {Pc,
             Cfa,
             follow(Rule.Rbp, Cfa, Current.Bp),
             /*Interrupted=*/false,
             follow(Rule.R14, Cfa, Current.R14),
             follow(Rule.Rbx, Cfa, Current.Bx)};
}

bool Unwinder::stepExactly() {
  if (auto *Recover = hook::RecoverRegisters.first(); Recover && isInBoundary())
    Recover(Rule, Current);
  const uintptr_t Cfa = findCfa();
  leaveFrame(Cfa, follow(Rule.ReturnAddress, Cfa, peekOrZero(Cfa - Word)));
  return isReturnAddress(Current.Pc);
}

bool Unwinder::leaveSignalFrame() {
  if (!peek(Current.Sp + offsetof(ucontext_t, uc_mcontext), Context))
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
  bool IsIntact = Fits(Address = decode(Rule, Address));
  if (!IsIntact && !Fits(Address = decode(Rule, savedCopy(Slot))))
    return false;

  leaveFrame(Slot + slotToCfa(), Address);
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
  if (uintptr_t Cfa = findCfa()) {
    uintptr_t Slot = Cfa - slotToCfa();
    if (returnThrough(Slot))
      return true;
    // A sound base with no return address above it is the end of the trail.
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
  if (!hook::RecoverRegisters.first() || Start.Interrupted)
    return Start;
  Unwinder Walk(Start, nullptr);
  while (Walk.isInBoundary())
    if (!Walk.step())
      return Start;
  return Walk.frame();
}

Frame skipTo(Frame Start, uintptr_t Pc) {
  AllKeysOpen Access;
  Unwinder Walk(Start, nullptr);
  for (unsigned Steps = 0; Steps < 32 && Walk.step(); ++Steps)
    if (Walk.frame().Pc == Pc)
      return Walk.frame();
  return Start;
}

uintptr_t decodeReturnAddress(uintptr_t Pc, uintptr_t Address) {
  FrameRule Rule;
  if (!hook::DecodeReturnAddress.first() || !findFrameRule(Pc, Rule))
    return Address;
  AllKeysOpen Access;
  return decode(Rule, Address);
}

void StackTrace::unwind(Frame Start, SavedReturnAddress Saved, unsigned Limit) {
  AllKeysOpen Access;
  Unwinder Walk(Start, Saved);
  // At most four routines of the boundary lie between any two other frames.
  for (unsigned Steps = 0; Size < Limit && Steps < 5 * Limit; ++Steps) {
    if (!Walk.isInBoundary())
      Pcs[Size++] = Walk.frame().instruction();
    Restored += Walk.usedSavedCopy();
    if (!Walk.step())
      break;
  }
}

} // namespace backstop
