//===- Outcome.cpp - What the split stack did to a function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Outcome.h"
#include "Support/Diagnostics.h"
#include "Support/Functions.h"
#include "X86/Assembly.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static constexpr StringLiteral OutcomeAttr = "backstop-splitstack-outcome";

bool splitstack::isOrdinaryConvention(CallingConv::ID CC, AttributeList Attrs) {
  return isCommonConvention(CC) &&
         !Attrs.hasFnAttr("no_caller_saved_registers") &&
         !Attrs.hasFnAttr("no_callee_saved_registers");
}

/// Whether \p I is an intrinsic that saves or loads the stack pointer itself.
static bool movesStack(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         is_contained({Intrinsic::eh_return_i64, Intrinsic::eh_unwind_init,
                       Intrinsic::eh_sjlj_setjmp, Intrinsic::eh_sjlj_longjmp},
                      Call->getIntrinsicID());
}

/// Whether \p I is an invoke that runs on the data stack, where its exceptions
/// would then reach their handler.
static bool invokesNatively(const Instruction &I) {
  const auto *Invoke = dyn_cast<InvokeInst>(&I);
  return Invoke &&
         (Invoke->isInlineAsm() || Invoke->hasFnAttr(Attribute::ReturnsTwice));
}

/// A swifterror slot is a register in disguise, which no bridge can pass on.
static bool passesSwiftError(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->getAttributes().hasAttrSomewhere(Attribute::SwiftError);
}

std::optional<Outcome> splitstack::findReasonToSkip(const Function &F) {
  // Another mechanism's trampoline has to be entered as its target is.
  if (F.hasFnAttribute(ThunkAttr))
    return findReasonToSkip(cast<Function>(*targetOfThunk(F)));
  if (std::optional<OptOut> Why = settingsOf(F).Excluded)
    return toOutcome<Outcome>(*Why);
  if (F.hasFnAttribute(Attribute::Naked))
    return Outcome::Naked;
  if (!isOrdinaryConvention(F.getCallingConv(), F.getAttributes()) ||
      F.hasPrologueData() || any_of(instructions(F), invokesNatively) ||
      any_of(instructions(F), passesSwiftError))
    return Outcome::Convention;
  if (F.hasFnAttribute(Attribute::ReturnsTwice) ||
      any_of(instructions(F), movesStack))
    return Outcome::MovesStack;
  return std::nullopt;
}

void splitstack::setOutcome(Function &F, Outcome What) {
  F.addFnAttr(OutcomeAttr, std::to_string(to_underlying(What)));
}

std::optional<Outcome> splitstack::outcomeOf(const Function &F) {
  if (uint64_t Value = F.getFnAttributeAsParsedInteger(OutcomeAttr))
    return static_cast<Outcome>(Value);
  return std::nullopt;
}

bool splitstack::isProtected(const Function &F) {
  std::optional<Outcome> What = outcomeOf(F);
  return What == Outcome::TwoEntries || What == Outcome::OneEntry;
}

uint8_t splitstack::recordFlags(const Settings &Used, const Emitted &What) {
  return responseFlags(Used.OnViolation) |
         flagIf(Used.Isolates == Isolation::All, flag::Isolated) |
         flagIf(Used.Isolates == Isolation::Writes, flag::WritesIsolated) |
         flagIf(What.IsAnchored, flag::Anchored) |
         flagIf(Used.Toggles == Flavour::Placed, flag::PlacedToggles) |
         flagIf(Used.Toggles == Flavour::Conservative,
                flag::ConservativeToggles);
}

void splitstack::emitRemarks(MachineOptimizationRemarkEmitter &Emitter,
                             const MachineFunction &MF, Outcome Result,
                             const Emitted &What) {
  const Function &F = MF.getFunction();
  Remarks Say(Emitter, MF, Name);
  StringRef Skipped = "did not protect";
  switch (Result) {
  case Outcome::TwoEntries:
  case Outcome::OneEntry:
    Say.passed("Protected", [&](auto &Remark) {
      Remark << NV("Toggles", What.Toggles) << " toggles";
      if (What.Isolation.Accesses)
        Remark << ", " << NV("Accesses", What.Isolation.Accesses)
               << " accesses, " << NV("Checks", What.Isolation.Checks)
               << " checks";
    });
    if (settingsOf(F).isIsolated() && x86::addressesMemoryByHand(MF))
      Say.missed("Assembly", "accesses may go unchecked in",
                 "its inline assembly addresses memory without an operand");
    if (F.hasSection() && Result == Outcome::TwoEntries)
      Say.missed("Section", "indirect calls use the data stack to reach",
                 "it has a section of its own");
    return;
  case Outcome::OptOutAttribute:
  case Outcome::OptOutMacro:
  case Outcome::OptOutIgnoreList:
    return Say.excluded(Skipped, toOptOut(Result));
  case Outcome::Naked:
    return Say.missed("Naked", Skipped, "it is naked");
  case Outcome::Convention:
    return Say.missed("Convention", Skipped,
                      "it has, or calls into, an unusual calling convention");
  case Outcome::MovesStack:
    return Say.missed("MovesStack", Skipped,
                      "it saves or switches its own stack and registers");
  }
}
