//===- Entries.h - A function's two entries -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The symbol of a protected function f keeps the System V convention. Its first
// 16 bytes lead through the runtime to the split entry, f.split, which follows
// them.
//
// A caller in another file cannot know whether f is protected. It calls f.split
// all the same, and brings a weak definition of that: a thunk which has the
// runtime look at f's address. The thunk is right in every case, and the linker
// replaces it when f is protected and cannot be interposed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_ENTRIES_H
#define BACKSTOP_SPLITSTACK_ENTRIES_H

namespace llvm {
class GlobalValue;
class MachineFunction;
class Module;
class TargetLibraryInfoImpl;
} // namespace llvm

namespace backstop::splitstack {

/// The runtime relies on this.
inline constexpr unsigned NativeEntrySize = 16;

/// Gives the protected functions their native entries and their split symbols,
/// and each callee that lies elsewhere a thunk.
void createEntries(llvm::Module &M, const llvm::TargetLibraryInfoImpl &Library);

/// An alias inherits its function's size, and would reach into the next one.
/// Profilers then blame the wrong function.
void markSplitEntriesAsLabels(const llvm::MachineFunction &MF);

/// Whether \p Entry is one of those thunks. They overwrite r10.
bool isThunk(const llvm::GlobalValue &Entry);

/// What protected code calls in place of \p Callee. If that is null, it must
/// ask the runtime.
const llvm::GlobalValue *splitEntryOf(const llvm::GlobalValue &Callee);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_ENTRIES_H
