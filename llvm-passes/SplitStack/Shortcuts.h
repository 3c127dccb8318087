//===- Shortcuts.h - Calls to libc that need not cross --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime does the short cases of a few of libc's functions on the return
// stack. A call goes there only if the compiler may assume what its callee
// means.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_SHORTCUTS_H
#define BACKSTOP_SPLITSTACK_SHORTCUTS_H

namespace llvm {
class MachineOperand;
class Module;
class TargetLibraryInfoImpl;
} // namespace llvm

namespace backstop::splitstack {

/// Notes which of \p M's declarations have a shortcut.
void markShortcuts(llvm::Module &M, const llvm::TargetLibraryInfoImpl &Library);

/// The routine for the call whose operand \p Target is, if it has one.
const char *findShortcut(const llvm::MachineOperand &Target);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_SHORTCUTS_H
