//===- TaskSwitches.h - Switches that cross no boundary ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scheduler that copies stacks leaves a task with another one's return
// addresses. The runtime notices that when a call of unprotected code comes
// back. Where protected code switches tasks itself, it has to ask the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_TASKSWITCHES_H
#define BACKSTOP_SPLITSTACK_TASKSWITCHES_H

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace backstop::splitstack {

/// Whether \p M copies a block that could be a stack.
bool mayCopyStacks(const llvm::Module &M);

/// Has \p F check its return stack after each call of swapcontext, and before
/// it returns from a frame that longjmp or inline assembly may have resumed. A
/// jump through a local buffer counts only if \p MayCopyStacks.
void checkTaskSwitches(llvm::Function &F, bool MayCopyStacks);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_TASKSWITCHES_H
