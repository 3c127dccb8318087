//===- Request.h - The shadow stack's settings in the IR ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns the plugin's options into a module flag and function attributes, which
// survive LTO, and reads them back for the machine pass.
//
// The module flag is the request. Functions that the optimiser creates later,
// and those that LTO merges in, are therefore protected too, with the
// strictest settings in the module.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_REQUEST_H
#define BACKSTOP_SHADOWSTACK_REQUEST_H

#include "Support/OptOut.h"
#include "llvm/IR/PassManager.h"

namespace backstop::shadowstack {

/// The name in flags, ignore lists and remarks.
inline constexpr char Name[] = "shadowstack";

/// What a mismatch leads to. These values are stored in objects.
enum class Response : uint8_t { Abort = 0, Trap = 1, Recover = 2 };

struct Settings {
  Response OnMismatch = Response::Abort;
  bool Elide = true;
  std::optional<OptOut> Excluded;
};

/// Records the options in \p M. Returns false if they ask for nothing.
bool recordRequest(llvm::Module &M);

bool isRequested(const llvm::Module &M);

/// Whether \p M may become part of a shared library.
bool isLibraryCode(const llvm::Module &M);

Settings settingsOf(const llvm::Function &F);

struct RequestPass : llvm::PassInfoMixin<RequestPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_REQUEST_H
