//===- Patch.h - Carry out a plan on a copy of an object ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The copy keeps every section and symbol at its index. Tables that grow move
// to the end of the file. LLVM's objcopy library would not do, since it picks
// symbols by name, which need not be unique, and cannot retarget a relocation.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_PATCH_H
#define BACKSTOP_DRIVER_LD_PATCH_H

#include "Forwarders.h"
#include "Plan.h"

namespace backstop::ld {

struct Patched {
  std::string Bytes;
  /// The functions that must be linked with the copy.
  std::vector<Forwarder> Forwarders;
};

/// \p Tag goes into the new names, and must be unique to the object.
llvm::Expected<Patched> patch(const Object &File, const Plan &P,
                              llvm::StringRef Tag);

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_PATCH_H
