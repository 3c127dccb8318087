//===- Request.h - Execute-only code's settings in the IR -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns the plugin's options into module flags and function attributes, and
// reads them back. As for the shadow stack, the module flag is the request:
// functions without attributes get the strictest settings that the module has.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_REQUEST_H
#define BACKSTOP_XOM_REQUEST_H

#include "RangeChecks/RangeChecks.h"
#include "Support/Environment.h"
#include "Support/Request.h"
#include "abi/Mechanisms.h"

namespace backstop::xom {

/// The name in flags, ignore lists and remarks.
inline constexpr const char *Name = nameOf(Mechanism::XOM);

enum class Enforcement : uint8_t { Both, Checks, Keys };
inline constexpr llvm::StringLiteral EnforcementNames[] = {"both", "checks",
                                                           "pkeys"};

struct Settings {
  Response OnViolation = Response::Abort;
  Enforcement By = Enforcement::Both;
  ranges::Level Effort = ranges::Level::Full;
  Environment Where = Environment::Hosted;
  std::optional<OptOut> Excluded;

  /// Without the runtime, checks use a bound and a handler of the user's.
  bool usesRuntime() const { return hasRuntime(Where); }
  bool hasChecks() const { return By != Enforcement::Keys; }
  bool hasKeys() const { return By != Enforcement::Checks && usesRuntime(); }
};

/// Records the options in \p M. Returns false if they ask for nothing.
bool recordRequest(llvm::Module &M);

bool isRequested(const llvm::Module &M);

/// Whether some part of \p M asks for protection keys.
bool asksForKeys(const llvm::Module &M);

/// Whether much of the data may lie below \p M's code.
bool needsTwoSidedChecks(const llvm::Module &M);

Settings settingsOf(const llvm::Function &F);

/// Whether \p F is to get range checks.
bool isChecked(const llvm::Function &F);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_REQUEST_H
