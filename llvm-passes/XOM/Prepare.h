//===- Prepare.h - Ready a module for execute-only code -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes the changes to the IR that must wait until the optimiser has finished.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_PREPARE_H
#define BACKSTOP_XOM_PREPARE_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace backstop::xom {

/// The attribute that names a checked function's slow path.
inline constexpr llvm::StringLiteral SlowPathAttr = "backstop-xom-slow-path";

void prepareModule(llvm::Module &M);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_PREPARE_H
