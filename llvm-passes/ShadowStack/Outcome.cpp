//===- Outcome.cpp - What the shadow stack did to a function --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Outcome.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

static bool callsEHReturn(const Function &F) {
  const Function *EHReturn = F.getParent()->getFunction("llvm.eh.return.i64");
  return EHReturn && any_of(EHReturn->users(), [&](const User *Call) {
           return cast<Instruction>(Call)->getFunction() == &F;
         });
}

std::optional<Outcome> shadowstack::reasonToSkip(const Function &F) {
  if (std::optional<OptOut> Why = settingsOf(F).Excluded) {
    switch (*Why) {
    case OptOut::Attribute:
      return Outcome::OptOutAttribute;
    case OptOut::Macro:
      return Outcome::OptOutMacro;
    case OptOut::IgnoreList:
      return Outcome::OptOutIgnoreList;
    }
  }
  if (F.hasFnAttribute(Attribute::Naked))
    return Outcome::Naked;
  if (F.getCallingConv() == CallingConv::X86_INTR)
    return Outcome::Interrupt;
  if (callsEHReturn(F))
    return Outcome::EHReturn;
  return std::nullopt;
}

Outcome shadowstack::outcomeOf(const MachineFunction &MF, const Plan &P) {
  if (P.of(MF.front()) == Place::Shadow)
    return Outcome::Shadow;
  if (P.uses(Place::Shadow))
    return Outcome::ShrinkWrapped;
  if (P.uses(Place::Register))
    return Outcome::Register;
  return any_of(MF, hasExit) ? Outcome::CannotWrite : Outcome::NeverReturns;
}

uint8_t shadowstack::recordFlags(const Settings &Used, bool HasThreadCheck) {
  return to_underlying(Used.OnMismatch) | HasThreadCheck << 2 |
         Used.Traditional << 3 | Used.Overwrite << 4 | Used.Jump << 5 |
         Used.CallSite << 6 | Used.Zero << 7;
}

namespace {
struct Description {
  bool IsChecked;
  /// The remark's stable identifier.
  StringLiteral Id;
  StringLiteral Reason;
};
} // namespace

static Description describe(Outcome What) {
  switch (What) {
  case Outcome::Shadow:
    return {true, "Shadow", "its return address is saved to the shadow stack"};
  case Outcome::Register:
    return {true, "Register",
            "it runs no unknown code, so its return address is kept in a "
            "register"};
  case Outcome::ShrinkWrapped:
    return {true, "ShrinkWrapped",
            "its return address is saved to the shadow stack on the paths "
            "that need it"};
  case Outcome::CannotWrite:
    return {false, "CannotWrite",
            "elided, as nothing that it runs before it leaves can write a "
            "return address"};
  case Outcome::NeverReturns:
    return {false, "NeverReturns", "elided, as it never returns"};
  case Outcome::OptOutAttribute:
    return {false, "OptOutAttribute",
            "it has the attribute disable_sanitizer_instrumentation"};
  case Outcome::OptOutMacro:
    return {false, "OptOutMacro", "it is marked BACKSTOP_NO_SHADOWSTACK"};
  case Outcome::OptOutIgnoreList:
    return {false, "OptOutIgnoreList", "it is on the ignore list"};
  case Outcome::Naked:
    return {false, "Naked", "it is naked, so its exits are unknown"};
  case Outcome::Interrupt:
    return {false, "Interrupt", "it is an interrupt handler"};
  case Outcome::EHReturn:
    return {false, "EHReturn",
            "it replaces its return address through __builtin_eh_return"};
  }
  llvm_unreachable("unknown outcome");
}

void shadowstack::emitRemark(MachineOptimizationRemarkEmitter &Remarks,
                             const MachineFunction &MF, Outcome What) {
  const Function &F = MF.getFunction();
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  Description D = describe(What);
  auto Explain = [&](auto Remark, StringRef Verdict) {
    Remark << Verdict << " '" << Argument("Function", F.getName())
           << "': " << Argument("Reason", D.Reason);
    return Remark;
  };
  if (D.IsChecked)
    Remarks.emit([&] {
      return Explain(
          MachineOptimizationRemark(Name, D.Id, F.getSubprogram(), &MF.front()),
          "protected");
    });
  else
    Remarks.emit([&] {
      return Explain(MachineOptimizationRemarkMissed(
                         Name, D.Id, F.getSubprogram(), &MF.front()),
                     "no check in");
    });
}

void shadowstack::emitRaceRemark(MachineOptimizationRemarkEmitter &Remarks,
                                 const MachineFunction &MF, StringRef Option) {
  const Function &F = MF.getFunction();
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  Remarks.emit([&] {
    return MachineOptimizationRemarkMissed(Name, "RaceLeftOpen",
                                           F.getSubprogram(), &MF.front())
           << "race left open in '" << Argument("Function", F.getName())
           << "': its calling conventions, its frame or other instrumentation "
              "rule out "
           << Argument("Option", Option);
  });
}
