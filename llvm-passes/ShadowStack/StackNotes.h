//===- StackNotes.h - Tell the runtime about new stacks -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The traditional layout takes every address on a thread's stack for a frame of
// that thread. A fibre or a signal stack in a local array is the exception, so
// calls that set one up are preceded by a note. Unlike an interposer, this also
// works in a library that an unprotected host loads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_STACKNOTES_H
#define BACKSTOP_SHADOWSTACK_STACKNOTES_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop::shadowstack {

void noteNewStacks(llvm::Module &M);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_STACKNOTES_H
