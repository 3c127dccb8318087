//===- StackNotes.h - Tell the runtime about new stacks -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Calls that set a stack up are preceded by a note. From it a sparse mirror
// learns how deep the stack is, and the traditional layout that a local array
// holds no frames of its thread. Unlike an interposer, this also works in a
// library that an unprotected host loads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_STACKNOTES_H
#define BACKSTOP_SUPPORT_STACKNOTES_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop {

/// Notes the stacks of makecontext and Boost.Context, for any mechanism.
void noteFibreStacks(llvm::Module &M);

/// Notes the stacks of sigaltstack and clone, for the shadow stack's runtime.
void noteSignalAndCloneStacks(llvm::Module &M);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_STACKNOTES_H
