//===- Request.h - Diversification's settings in the IR -------------------===//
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

#ifndef BACKSTOP_DIVERSIFY_REQUEST_H
#define BACKSTOP_DIVERSIFY_REQUEST_H

#include "Support/Request.h"
#include "abi/Mechanisms.h"

namespace backstop::diversify {

/// The names in flags, ignore lists and remarks.
inline constexpr const char *Name = nameOf(Mechanism::Diversify);
inline constexpr const char *HidingName = nameOf(Mechanism::HideCodePointers);

/// What is done to return addresses.
enum class Returns : uint8_t { None, Xor, Decoy };

struct Settings {
  Response OnViolation = Response::Abort;
  /// Follows from the user's seed and the name of the source file.
  uint64_t Seed = 0;
  /// The bits wanted from the order of the function's blocks.
  unsigned Entropy = 0;
  Returns Addresses = Returns::None;
  bool HidesPointers = false;
  std::optional<OptOut> Excluded, ExcludedFromHiding;
};

/// Records the options in \p M. Returns false if they ask for nothing.
bool recordRequest(llvm::Module &M);

bool isRequested(const llvm::Module &M);

Settings settingsOf(const llvm::Function &F);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_REQUEST_H
