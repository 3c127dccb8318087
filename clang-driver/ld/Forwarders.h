//===- Forwarders.h - Protected functions that only jump to another -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Clang and the plugin compile them, so they have the entries, unwind tables
// and records of any other protected function.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_FORWARDERS_H
#define BACKSTOP_DRIVER_LD_FORWARDERS_H

#include "Scratch.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/BinaryFormat/ELF.h"

namespace backstop::ld {

struct Forwarder {
  std::string Name, Target;
  bool IsWeak = false;
  uint8_t Visibility = llvm::ELF::STV_HIDDEN;
  /// The target has a split entry and no other. Otherwise it can be anything.
  bool CallsSplitEntry = false;
};

/// Returns the bytes of an object. \p Compiler is Clang with the arguments that
/// load the plugin.
llvm::Expected<std::string>
compileForwarders(llvm::ArrayRef<Forwarder> Forwarders,
                  llvm::ArrayRef<std::string> Compiler, Scratch &Files);

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_FORWARDERS_H
