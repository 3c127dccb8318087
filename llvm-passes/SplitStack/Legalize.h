//===- Legalize.h - Adapts IR that assumes one stack ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_LEGALIZE_H
#define BACKSTOP_SPLITSTACK_LEGALIZE_H

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace backstop::splitstack {

/// Marks setjmp and its kin, which Clang does not under -fno-builtin. If \p M
/// takes the address of one, its indirect calls of that become direct.
void noteFunctionsThatReturnTwice(llvm::Module &M);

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
