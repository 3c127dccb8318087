//===- Entries.h - Symbols for protected callers --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code may call f with rsp on the return stack only if f is protected
// too. Such a function has a second name for its address, f.split.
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

/// Gives the protected functions their split symbols, and each callee that lies
/// elsewhere a thunk.
void createEntries(llvm::Module &M, const llvm::TargetLibraryInfoImpl &Library);

/// Of several names for one address, debuggers and profilers prefer one that
/// has a size. This takes the size from the split symbols.
void markSplitEntriesAsLabels(const llvm::MachineFunction &MF);

/// Whether \p Entry is one of those thunks. They overwrite r10.
bool isThunk(const llvm::GlobalValue &Entry);

/// What protected code calls in place of \p Callee. If that is null, it must
/// ask the runtime.
const llvm::GlobalValue *splitEntryOf(const llvm::GlobalValue &Callee);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_ENTRIES_H
