//===- Diagnostics.h - Tell the user about a function ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No function is left unprotected in silence: it gets a remark if it may stay
// as it is, and an error if not.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_DIAGNOSTICS_H
#define BACKSTOP_SUPPORT_DIAGNOSTICS_H

#include "Support/OptOut.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"

namespace backstop {

/// A named part of a remark.
using NV = llvm::DiagnosticInfoOptimizationBase::Argument;

/// Emits remarks that read "VERDICT 'FUNCTION': DETAILS". Each has a stable
/// identifier.
class Remarks {
public:
  using Details =
      llvm::function_ref<void(llvm::DiagnosticInfoMIROptimization &)>;

  /// \p Mechanism is the name that -Rpass= matches.
  Remarks(llvm::MachineOptimizationRemarkEmitter &Emitter,
          const llvm::MachineFunction &MF, const char *Mechanism)
      : Emitter(Emitter), MF(MF), Mechanism(Mechanism) {}

  /// The verdict is "protected".
  void passed(llvm::StringRef Id, Details Add) const;
  void missed(llvm::StringRef Id, llvm::StringRef Verdict, Details Add) const;
  void missed(llvm::StringRef Id, llvm::StringRef Verdict,
              llvm::StringRef Reason) const;
  void excluded(llvm::StringRef Verdict, OptOut Why) const;

private:
  template <typename Remark>
  void emit(llvm::StringRef Id, llvm::StringRef Verdict, Details Add) const;

  llvm::MachineOptimizationRemarkEmitter &Emitter;
  const llvm::MachineFunction &MF;
  const char *Mechanism;
};

/// Reports the error that \p F can be neither protected nor skipped.
void refuse(const llvm::Function &F, llvm::StringRef Mechanism,
            llvm::StringRef Reason);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_DIAGNOSTICS_H
