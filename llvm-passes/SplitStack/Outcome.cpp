//===- Outcome.cpp - What the split stack did to a function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Outcome.h"
#include "X86/Assembly.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;
using NV = DiagnosticInfoOptimizationBase::Argument;

static constexpr StringLiteral OutcomeAttr = "backstop-splitstack-outcome";

bool splitstack::isOrdinaryConvention(CallingConv::ID CC, AttributeList Attrs) {
  return is_contained({CallingConv::C, CallingConv::Fast,
                       CallingConv::PreserveMost, CallingConv::PreserveAll,
                       CallingConv::Win64, CallingConv::X86_64_SysV},
                      CC) &&
         !Attrs.hasFnAttr("no_caller_saved_registers") &&
         !Attrs.hasFnAttr("no_callee_saved_registers");
}

/// These save or load the registers on their own account.
static bool movesStack(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         is_contained({Intrinsic::eh_return_i64, Intrinsic::eh_unwind_init,
                       Intrinsic::eh_sjlj_setjmp, Intrinsic::eh_sjlj_longjmp},
                      Call->getIntrinsicID());
}

/// Its exceptions would come to their handler on the data stack.
static bool invokesNatively(const Instruction &I) {
  const auto *Invoke = dyn_cast<InvokeInst>(&I);
  return Invoke &&
         (Invoke->isInlineAsm() || Invoke->hasFnAttr(Attribute::ReturnsTwice));
}

std::optional<Outcome> splitstack::findReasonToSkip(const Function &F) {
  // Another mechanism's trampoline has to be entered as its target is.
  if (F.hasFnAttribute(ThunkAttr))
    return findReasonToSkip(cast<Function>(*targetOfThunk(F)));
  std::optional<OptOut> Excluded = settingsOf(F).Excluded;
  if (Excluded == OptOut::Attribute)
    return Outcome::OptOutAttribute;
  if (Excluded == OptOut::Macro)
    return Outcome::OptOutMacro;
  if (Excluded == OptOut::IgnoreList)
    return Outcome::OptOutIgnoreList;
  if (F.hasFnAttribute(Attribute::Naked))
    return Outcome::Naked;
  if (!isOrdinaryConvention(F.getCallingConv(), F.getAttributes()) ||
      F.hasPrologueData() || any_of(instructions(F), invokesNatively))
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
  return to_underlying(Used.OnViolation) | Used.Isolate << 2 |
         What.IsAnchored << 3 | to_underlying(Used.Toggles) << 4;
}

void splitstack::emitRemarks(MachineOptimizationRemarkEmitter &Remarks,
                             const MachineFunction &MF, Outcome Result,
                             const Emitted &What) {
  const Function &F = MF.getFunction();
  auto Missed = [&](StringRef Id, StringRef Reason,
                    StringRef Verdict = "did not protect") {
    Remarks.emit([&] {
      return MachineOptimizationRemarkMissed(Name, Id, F.getSubprogram(),
                                             &MF.front())
             << Verdict << " '" << NV("Function", F.getName())
             << "': " << NV("Reason", Reason);
    });
  };
  switch (Result) {
  case Outcome::TwoEntries:
  case Outcome::OneEntry:
    Remarks.emit([&] {
      MachineOptimizationRemark Remark(Name, "Protected", F.getSubprogram(),
                                       &MF.front());
      Remark << "protected '" << NV("Function", F.getName())
             << "': " << NV("Toggles", What.Toggles) << " toggles";
      if (What.Isolation.Accesses)
        Remark << ", " << NV("Accesses", What.Isolation.Accesses)
               << " accesses, " << NV("Checks", What.Isolation.Checks)
               << " checks";
      return Remark;
    });
    if (settingsOf(F).Isolate && x86::addressesMemoryByHand(MF))
      Missed("Assembly",
             "its inline assembly addresses memory without an operand",
             "accesses may go unchecked in");
    if (F.hasSection() && Result == Outcome::TwoEntries)
      Missed("Section", "it has a section of its own",
             "indirect calls use the data stack to reach");
    return;
  case Outcome::OptOutAttribute:
    return Missed("OptOutAttribute",
                  "it has the attribute disable_sanitizer_instrumentation");
  case Outcome::OptOutMacro:
    return Missed("OptOutMacro", "it is marked BACKSTOP_NO_SPLITSTACK");
  case Outcome::OptOutIgnoreList:
    return Missed("OptOutIgnoreList", "it is on the ignore list");
  case Outcome::Naked:
    return Missed("Naked", "it is naked");
  case Outcome::Convention:
    return Missed("Convention",
                  "it has, or calls into, an unusual calling convention");
  case Outcome::MovesStack:
    return Missed("MovesStack",
                  "it saves or switches its own stack and registers");
  }
}
