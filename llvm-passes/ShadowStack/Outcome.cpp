//===- Outcome.cpp - What the shadow stack did to a function --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Outcome.h"
#include "Support/Diagnostics.h"
#include "Support/Environment.h"
#include "Support/Functions.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

std::optional<Outcome> shadowstack::reasonToSkip(const Function &F) {
  Settings Wanted = settingsOf(F);
  if (isNoInstr(F))
    return Outcome::NoInstr;
  if (Wanted.Excluded)
    return toOutcome<Outcome>(*Wanted.Excluded);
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
  return responseFlags(Used.OnMismatch) |
         flagIf(HasThreadCheck, flag::ThreadCheck) |
         flagIf(Used.Traditional, flag::Traditional) |
         flagIf(Used.Overwrite, flag::Overwrite) |
         flagIf(Used.Jump, flag::Jump) | flagIf(Used.CallSite, flag::CallSite) |
         flagIf(Used.Zero, flag::Zero);
}

void shadowstack::emitRemark(MachineOptimizationRemarkEmitter &Emitter,
                             const MachineFunction &MF, Outcome What) {
  Remarks Say(Emitter, MF, Name);
  auto Checked = [&](StringRef Id, StringRef Reason) {
    Say.passed(Id, [&](auto &Remark) { Remark << NV("Reason", Reason); });
  };
  StringRef Unchecked = "no check in";
  switch (What) {
  case Outcome::Shadow:
    return Checked("Shadow", "its return address is saved to the shadow stack");
  case Outcome::Register:
    return Checked(
        "Register",
        "it runs no unknown code, so its return address is kept in a register");
  case Outcome::ShrinkWrapped:
    return Checked("ShrinkWrapped", "its return address is saved to the shadow "
                                    "stack on the paths that need it");
  case Outcome::CannotWrite:
    return Say.missed("CannotWrite", Unchecked,
                      "elided, as nothing that it runs before it leaves can "
                      "write a return address");
  case Outcome::NeverReturns:
    return Say.missed("NeverReturns", Unchecked, "elided, as it never returns");
  case Outcome::OptOutAttribute:
  case Outcome::OptOutMacro:
  case Outcome::OptOutIgnoreList:
    return Say.excluded(Unchecked, toOptOut(What));
  case Outcome::Naked:
    return Say.missed("Naked", Unchecked,
                      "it is naked, so its exits are unknown");
  case Outcome::Interrupt:
    return Say.missed("Interrupt", Unchecked, "it is an interrupt handler");
  case Outcome::EHReturn:
    return Say.missed(
        "EHReturn", Unchecked,
        "it replaces its return address through __builtin_eh_return");
  case Outcome::NoInstr:
    return Say.missed("NoInstr", Unchecked,
                      "its section allows no instrumentation");
  }
}

void shadowstack::emitRaceRemark(MachineOptimizationRemarkEmitter &Emitter,
                                 const MachineFunction &MF, StringRef Option) {
  Remarks Say(Emitter, MF, Name);
  Say.missed("RaceLeftOpen", "race left open in", [&](auto &Remark) {
    Remark << "its calling conventions, its frame or other instrumentation "
              "rule out "
           << NV("Option", Option);
  });
}
