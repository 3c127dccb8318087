//===- Outcome.cpp - What execute-only code did to a function -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/Outcome.h"
#include "Support/Diagnostics.h"
#include "X86/Assembly.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;

Outcome xom::outcomeOf(const Function &F, const Settings &Wanted) {
  if (isNoInstr(F))
    return Outcome::NoInstr;
  if (Wanted.Excluded)
    return toOutcome<Outcome>(*Wanted.Excluded);
  if (!Wanted.hasChecks())
    return Outcome::KeysAlone;
  return F.hasFnAttribute(Attribute::Naked) ? Outcome::Naked : Outcome::Checked;
}

uint8_t xom::recordFlags(const Settings &Used, bool IsTwoSided) {
  return responseFlags(Used.OnViolation) |
         flagIf(Used.By == Enforcement::Checks, flag::ChecksOnly) |
         flagIf(Used.By == Enforcement::Keys, flag::KeysOnly) |
         flag::level(to_underlying(Used.Effort)) |
         flagIf(IsTwoSided, flag::TwoSided) |
         flagIf(!Used.usesRuntime(), flag::Freestanding);
}

void xom::emitRemarks(MachineOptimizationRemarkEmitter &Emitter,
                      const MachineFunction &MF, Outcome What,
                      const ranges::Counts &Emitted) {
  Remarks Say(Emitter, MF, Name);
  StringRef Unchecked = "no range checks in";
  switch (What) {
  case Outcome::Checked:
    Say.passed("Checked", [&](auto &Remark) {
      Remark << NV("Reads", Emitted.Accesses) << " reads, "
             << NV("Checks", Emitted.Checks) << " checks, "
             << NV("Computed", Emitted.Computed) << " computed addresses, "
             << NV("FlagSaves", Emitted.FlagSaves) << " flag saves";
    });
    if (x86::addressesMemoryByHand(MF))
      Say.missed("Assembly", "reads may go unchecked in",
                 "its inline assembly addresses memory without an operand");
    return;
  case Outcome::KeysAlone:
    return Say.passed("KeysAlone",
                      [](auto &Remark) { Remark << "by protection keys"; });
  case Outcome::OptOutAttribute:
  case Outcome::OptOutMacro:
  case Outcome::OptOutIgnoreList:
    return Say.excluded(Unchecked, toOptOut(What));
  case Outcome::NoInstr:
    return Say.missed("NoInstr", Unchecked,
                      "its section allows no instrumentation");
  case Outcome::Naked:
    return Say.missed("Naked", Unchecked, "it is naked");
  }
}
