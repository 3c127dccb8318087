//===- Labels.h - Tables that do not point into the code ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A jump table, or an array of labels for a computed goto, would tell a reader
// where its function is. These keep only the distances between the blocks, and
// add the address of one of them at each jump.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_LABELS_H
#define BACKSTOP_DIVERSIFY_LABELS_H

namespace llvm {
class Function;
class MachineFunction;
} // namespace llvm

namespace backstop::diversify {

void makeLabelsRelative(llvm::Function &F);

/// Has the address of a block computed anew for each use. In a register that
/// outlives a call, it would end up on the stack.
void recomputeLabels(llvm::MachineFunction &MF);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_LABELS_H
