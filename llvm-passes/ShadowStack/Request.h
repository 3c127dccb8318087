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
// and those that LTO merges in, are therefore protected too, with every
// departure from the default that some part of the module asks for.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_REQUEST_H
#define BACKSTOP_SHADOWSTACK_REQUEST_H

#include "Support/Request.h"
#include "abi/Mechanisms.h"

namespace backstop::shadowstack {

/// The name in flags, ignore lists and remarks.
inline constexpr const char *Name = nameOf(Mechanism::ShadowStack);

struct Settings {
  Response OnMismatch = Response::Abort;
  std::optional<OptOut> Excluded;
  /// Whether the code is a kernel's, and so has the form of Kernel.h.
  bool InKernel = false;

  // Each of these departs from the default, independently of the others.
  bool NoElide = false;
  /// A compact stack, instead of a slot for each address.
  bool Traditional = false;
  /// Replace the return address, instead of checking it.
  bool Overwrite = false;
  /// Return by a jump through the register that holds the trusted address.
  bool Jump = false;
  /// Take the return address from the caller, instead of from the stack.
  bool CallSite = false;
  /// Clear a parallel slot once it has been read.
  bool Zero = false;

  /// Whether another thread is expected to write the stack at any moment.
  bool expectsRaces() const { return Jump || CallSite; }
};

/// Records the options in \p M. Returns false if they ask for nothing.
bool recordRequest(llvm::Module &M);

bool isRequested(const llvm::Module &M);

/// Whether \p M may become part of a shared library.
bool isLibraryCode(const llvm::Module &M);

Settings settingsOf(const llvm::Function &F);

/// Whether some function of \p M has the setting \p Which equal to \p Value.
bool anyFunctionHas(const llvm::Module &M, bool Settings::*Which, bool Value);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_REQUEST_H
