//===- ModulePasses.h - The two passes over the IR ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Both passes call the hooks of Support/Registry.h. The first records the
// options before the optimiser runs, and the second makes the changes that must
// wait for it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MODULEPASSES_H
#define BACKSTOP_MODULEPASSES_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class ModulePass;
} // namespace llvm

namespace backstop {

struct RequestPass : llvm::PassInfoMixin<RequestPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

/// Runs as code generation starts, and so sees the module as LTO has left it.
llvm::ModulePass *createPreparePass();

} // namespace backstop

#endif // BACKSTOP_MODULEPASSES_H
