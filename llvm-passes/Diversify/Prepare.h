//===- Prepare.h - Ready a module for diversification ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_PREPARE_H
#define BACKSTOP_DIVERSIFY_PREPARE_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop::diversify {

/// Settles what is done to each function, and adds the trampolines.
void prepareModule(llvm::Module &M);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_PREPARE_H
