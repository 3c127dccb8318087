//===- Legalize.h - Adapts IR that assumes one stack ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_LEGALIZE_H
#define BACKSTOP_SPLITSTACK_LEGALIZE_H

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::splitstack {

/// Adapts the protected function \p F's calls, inline assembly and reads of its
/// return address. What cannot be adapted is reported as an error.
void legalize(llvm::Function &F);

/// Whether \p F did read its own return address.
bool readsReturnAddress(const llvm::Function &F);

/// Whether \p F uses the form of pthread_cleanup_push that is for code without
/// exceptions.
bool pushesCleanupHandler(const llvm::Function &F);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_LEGALIZE_H
