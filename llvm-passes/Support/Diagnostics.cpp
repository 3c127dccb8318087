//===- Diagnostics.cpp - Tell the user about a function -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Diagnostics.h"

using namespace llvm;
using namespace backstop;

template <typename Remark>
void Remarks::emit(StringRef Id, StringRef Verdict, Details Add) const {
  const Function &F = MF.getFunction();
  Emitter.emit([&] {
    Remark Result(Mechanism, Id, F.getSubprogram(), &MF.front());
    Result << Verdict << " '" << NV("Function", F.getName()) << "': ";
    Add(Result);
    return Result;
  });
}

void Remarks::passed(StringRef Id, Details Add) const {
  emit<MachineOptimizationRemark>(Id, "protected", Add);
}

void Remarks::missed(StringRef Id, StringRef Verdict, Details Add) const {
  emit<MachineOptimizationRemarkMissed>(Id, Verdict, Add);
}

void Remarks::missed(StringRef Id, StringRef Verdict, StringRef Reason) const {
  missed(Id, Verdict, [&](auto &Remark) { Remark << NV("Reason", Reason); });
}

void Remarks::excluded(StringRef Verdict, OptOut Why) const {
  switch (Why) {
  case OptOut::Attribute:
    return missed("OptOutAttribute", Verdict,
                  "it has the attribute disable_sanitizer_instrumentation");
  case OptOut::Macro:
    return missed("OptOutMacro", Verdict,
                  "it is marked BACKSTOP_NO_" + StringRef(Mechanism).upper());
  case OptOut::IgnoreList:
    return missed("OptOutIgnoreList", Verdict, "it is on the ignore list");
  }
}

void backstop::refuse(const Function &F, StringRef Mechanism,
                      StringRef Reason) {
  F.getContext().diagnose(DiagnosticInfoUnsupported(
      F,
      "-fsanitize=" + Mechanism + " cannot protect '" + F.getName() +
          "': " + Reason,
      F.getSubprogram()));
}
