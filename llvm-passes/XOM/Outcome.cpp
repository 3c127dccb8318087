//===- Outcome.cpp - What execute-only code did to a function -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/Outcome.h"
#include "X86/Assembly.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;
using NV = DiagnosticInfoOptimizationBase::Argument;

Outcome xom::outcomeOf(const Function &F, const Settings &Wanted) {
  if (Wanted.Excluded == OptOut::Attribute)
    return Outcome::OptOutAttribute;
  if (Wanted.Excluded == OptOut::Macro)
    return Outcome::OptOutMacro;
  if (Wanted.Excluded == OptOut::IgnoreList)
    return Outcome::OptOutIgnoreList;
  if (!Wanted.hasChecks())
    return Outcome::KeysAlone;
  return F.hasFnAttribute(Attribute::Naked) ? Outcome::Naked : Outcome::Checked;
}

uint8_t xom::recordFlags(const Settings &Used, bool IsTwoSided) {
  return to_underlying(Used.OnViolation) | to_underlying(Used.By) << 2 |
         to_underlying(Used.Effort) << 4 | IsTwoSided << 6 |
         Used.Freestanding << 7;
}

void xom::emitRemarks(MachineOptimizationRemarkEmitter &Remarks,
                      const MachineFunction &MF, Outcome What,
                      const ranges::Counts &Emitted) {
  const Function &F = MF.getFunction();
  auto Protected = [&](StringRef Id) {
    return MachineOptimizationRemark(Name, Id, F.getSubprogram(), &MF.front())
           << "protected '" << NV("Function", F.getName()) << "': ";
  };
  auto Missed = [&](StringRef Id, StringRef Verdict, StringRef Reason) {
    Remarks.emit([&] {
      return MachineOptimizationRemarkMissed(Name, Id, F.getSubprogram(),
                                             &MF.front())
             << Verdict << " '" << NV("Function", F.getName())
             << "': " << NV("Reason", Reason);
    });
  };
  StringRef Unchecked = "no range checks in";
  switch (What) {
  case Outcome::Checked:
    Remarks.emit([&] {
      return Protected("Checked")
             << NV("Reads", Emitted.Accesses) << " reads, "
             << NV("Checks", Emitted.Checks) << " checks, "
             << NV("Computed", Emitted.Computed) << " computed addresses, "
             << NV("FlagSaves", Emitted.FlagSaves) << " flag saves";
    });
    if (x86::addressesMemoryByHand(MF))
      Missed("Assembly", "reads may go unchecked in",
             "its inline assembly addresses memory without an operand");
    return;
  case Outcome::KeysAlone:
    Remarks.emit(
        [&] { return Protected("KeysAlone") << "by protection keys"; });
    return;
  case Outcome::OptOutAttribute:
    return Missed("OptOutAttribute", Unchecked,
                  "it has the attribute disable_sanitizer_instrumentation");
  case Outcome::OptOutMacro:
    return Missed("OptOutMacro", Unchecked, "it is marked BACKSTOP_NO_XOM");
  case Outcome::OptOutIgnoreList:
    return Missed("OptOutIgnoreList", Unchecked, "it is on the ignore list");
  case Outcome::Naked:
    return Missed("Naked", Unchecked, "it is naked");
  }
}
