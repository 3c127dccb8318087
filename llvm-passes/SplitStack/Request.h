//===- Request.h - The split stack's settings in the IR -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns the plugin's options into module flags and function attributes, and
// reads them back. Functions without attributes get the module's strictest
// settings.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_REQUEST_H
#define BACKSTOP_SPLITSTACK_REQUEST_H

#include "Support/Request.h"
#include "abi/Mechanisms.h"

namespace backstop::splitstack {

/// The name in flags, ignore lists and remarks.
inline constexpr const char *Name = nameOf(Mechanism::SplitStack);

/// Where toggles go. The first is the product; the others are the paper's two
/// flavours, for comparison.
enum class Flavour : uint8_t {
  /// Address the frame through r14, and toggle only where that cannot be done.
  Fewest,
  /// Use the frame through rsp, and place the toggles over the whole graph.
  Placed,
  /// Toggle at the entry, at the exits and around each call.
  Conservative,
};

/// The accesses that range checks keep out of the return stacks.
enum class Isolation : uint8_t { None, Writes, All };

struct Settings {
  Response OnViolation = Response::Abort;
  Isolation Isolates = Isolation::None;
  Flavour Toggles = Flavour::Fewest;
  std::optional<OptOut> Excluded;

  bool isIsolated() const { return Isolates != Isolation::None; }
};

/// Records the options in \p M. Returns false if they ask for nothing.
bool recordRequest(llvm::Module &M);

bool isRequested(const llvm::Module &M);

/// Whether \p M is for a position-independent executable, where all data lies
/// above the return stacks.
bool hasAllDataAbove(const llvm::Module &M);

Settings settingsOf(const llvm::Function &F);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_REQUEST_H
