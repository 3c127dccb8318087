//===- Prepare.h - Ready a module for diversification ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_PREPARE_H
#define BACKSTOP_DIVERSIFY_PREPARE_H

namespace llvm {
class ModulePass;
} // namespace llvm

namespace backstop::diversify {

/// Runs before instruction selection, and before the other mechanisms look at
/// the module.
llvm::ModulePass *createPreparePass();

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_PREPARE_H
