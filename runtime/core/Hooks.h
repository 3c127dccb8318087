//===- Hooks.h - Calls from shared layers to mechanisms ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A shared layer never names a mechanism, and neither does another mechanism.
// It calls the functions that have been added for a hook instead:
//
//     for (auto *Run : hook::ThreadStarted)
//       Run();
//
// A mechanism adds its functions when it starts. The process has one table of
// them, which is sealed with the settings. Reading it takes no lock and is safe
// in a signal handler, but needs relocations; StartUp.h serves earlier code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_HOOKS_H
#define BACKSTOP_CORE_HOOKS_H

#include "core/HookTable.h"
#include "core/Shared.h"

#include <signal.h>

namespace backstop {

class CopyReader;
class CopyWriter;
struct Frame;
struct FrameRule;
struct Range;

/// Returns the next function for the hook \p Number, and moves \p Index past
/// it. Returns null if there is no other.
AnyFunction *nextHookFunction(uint8_t Number, unsigned &Index)
    BACKSTOP_SHARED(next_hook_function);

/// The range of the functions that have been added for one hook.
template <typename Function> struct Hook {
  struct Iterator {
    uint8_t Number;
    unsigned Index;
    AnyFunction *Current;

    Function *operator*() const {
      return reinterpret_cast<Function *>(Current);
    }
    Iterator &operator++() {
      Current = nextHookFunction(Number, Index);
      return *this;
    }
    bool operator!=(decltype(nullptr)) const { return Current; }
  };

  Iterator begin() const { return ++Iterator{Number, 0, nullptr}; }
  decltype(nullptr) end() const { return nullptr; }

  /// For a hook that needs only one function. Returns null if it has none.
  Function *first() const { return *begin(); }

  uint8_t Number;
};

// Copies of the runtime share the table, so a hook keeps its number and type.
namespace hook {

/// Runs in a thread that is about to create another by way of an executable's
/// interposers.
constexpr Hook<void()> CreatingThread = {34};
/// Runs before the start routine of a thread that an executable's interposers
/// have created.
constexpr Hook<void()> ThreadStarted = {1};
/// Runs in each round of a thread's key destructors, if the thread has called
/// releaseAtThreadExit().
constexpr Hook<void()> ThreadDestructing = {2};
/// Runs in each of those rounds too, if there is a mirror.
constexpr Hook<void(bool IsLastRound)> ThreadEnding = {3};

/// Returns the return address that a frame with \p Rule has stored as \p Word.
constexpr Hook<uintptr_t(const FrameRule &Rule, uintptr_t Word)>
    DecodeReturnAddress = {4};
/// Corrects the registers of a boundary frame before the unwinder leaves it.
constexpr Hook<void(const FrameRule &Rule, Frame &Boundary)> RecoverRegisters =
    {5};
/// Tells whether \p Address lies on a stack that holds only return addresses.
constexpr Hook<bool(uintptr_t Address)> IsOnReturnStack = {6};
/// For calls that all leave the same return address at \p Slot, returns a
/// number that tells their call sites apart. Returns zero for other calls.
constexpr Hook<uintptr_t(uintptr_t Slot)> IdentifyCallSite = {7};
/// Returns a copy, kept outside the mirror, of the return address at \p Slot,
/// or zero.
constexpr Hook<uintptr_t(uintptr_t Slot)> FindReturnAddress = {8};

/// Lets the calling thread read execute-only code, or stops it from doing so.
/// Returns whether it could before.
constexpr Hook<bool(bool Allowed)> SetCodeAccess = {9};
/// Accepts a signal handler's change to a register in its \p Context.
constexpr Hook<void(void *Context, int Register, uintptr_t Value)>
    SetSignalRegister = {10};
/// Stands in for libc's syscall, if that is to set a signal's action or the
/// alternate stack.
constexpr Hook<long(long Number, long A, long B, long C, long D)>
    MakeSignalCall = {27};
/// Tells whether the calling thread's alternate stack \p Known is an
/// allocator's, which the program must not see.
constexpr Hook<bool(const stack_t &Known)> IsHiddenStack = {37};
/// Changes the signal mask by way of \p Next, but keeps SIGSEGV unblocked. It
/// is for a stand-in that has displaced the mirror's.
constexpr Hook<int(int (*Next)(int, const sigset_t *, sigset_t *), int How,
                   const sigset_t *New, sigset_t *Old)>
    ChangeSignalMask = {28};
/// Returns the signal mask that the calling thread believes in while the kernel
/// has \p Mask. It leaves alone one that has SIGSEGV.
constexpr Hook<uint64_t(uint64_t Mask)> ApparentMask = {33};
/// Runs in a wrapper that is marked with BACKSTOP_ANNOUNCES_CALLS, before a
/// call that may block SIGSEGV or replace its handler.
constexpr Hook<void()> RiskingFaults = {36};

// These implement the functions of backstop.h that have similar names.
constexpr Hook<void(const void *Start, size_t Size)> NoteStack = {11};
constexpr Hook<void(const void *Start, size_t Size)> ForgetStack = {12};
constexpr Hook<size_t(const void *Start, size_t Size)> ReturnAddressesSize = {
    13};
constexpr Hook<uint64_t(const void *Start, size_t Size)> SaveReturnAddresses = {
    14};
constexpr Hook<void(uint64_t Saved, const void *Start, size_t Size)>
    RestoreReturnAddresses = {15};
constexpr Hook<void(uint64_t Saved)> ReleaseReturnAddresses = {16};

// A mechanism that keeps return addresses outside the mirror adds its part to
// each saved copy through these three.
constexpr Hook<size_t(Range Positions)> CopyPartSize = {17};
constexpr Hook<void(Range Positions, CopyWriter &Copy)> SaveCopyPart = {18};
constexpr Hook<void(Range Positions, CopyReader &Copy)> RestoreCopyPart = {19};
/// Maps zeroed pages for saved copies in a process that has no mirror.
constexpr Hook<uintptr_t(size_t Size)> MapCopyMemory = {20};
/// Runs before a saved copy overwrites slots of the mirror.
constexpr Hook<void()> RestoringCopy = {21};

/// Runs before the program calls clone with the stack \p Top and with \p Flags.
constexpr Hook<void(void *Top, int Flags)> NoteClone = {22};
/// Runs if the function's own library is being unloaded, and has a copy of the
/// runtime. \p OwnsSharedState says that the shared layers' state goes with it.
constexpr Hook<void(bool OwnsSharedState)> Unloading = {23};

/// Runs before the program limits or locks its address space.
constexpr Hook<void()> AddressSpaceWanted = {24};
/// Runs when the program wants all of its mappings to fit into \p Limit bytes.
constexpr Hook<void(size_t Limit)> AddressSpaceLimited = {25};
/// Runs when the kernel has refused an allocator memory. Returns true if the
/// cause was a limit that nothing had announced, and a new attempt may succeed.
constexpr Hook<bool()> AddressSpaceRefused = {32};
/// Runs when the kernel has refused the program \p Size bytes, as it has done
/// \p Attempt times before. Returns whether a new attempt may succeed.
constexpr Hook<bool(size_t Size, unsigned Attempt)> RoomWanted = {35};
/// Runs for addresses that an allocator has unmapped and will not soon use
/// again. It runs anew for those that lie within RetiredReach below.
constexpr Hook<void(uintptr_t Start, size_t Size)> RetireAddresses = {26};
constexpr size_t RetiredReach = 9 << 20;
/// Tells whether an allocator keeps the program's own mappings out of a range.
constexpr Hook<bool(uintptr_t Start, size_t Size)> IsWithheld = {29};
/// Runs before a signal's default action ends the process, perhaps with a core
/// dump. Other threads still run.
constexpr Hook<void()> DumpingCore = {30};
/// Stands in for libc's syscall, if that is to copy the process.
constexpr Hook<long(long Number, long A, long B, long C, long D, long E,
                    long F)>
    MakeForkCall = {31};

} // namespace hook

/// A function, and the hook that it is for.
struct HookEntry {
  template <typename Function>
  HookEntry(Hook<Function> For, Function *Run)
      : Number(For.Number), Run(reinterpret_cast<AnyFunction *>(Run)) {}

  uint8_t Number;
  AnyFunction *Run;
};

/// Adds those of the \p Count \p Entries that the table does not have yet.
void addHooks(const HookEntry *Entries, size_t Count)
    BACKSTOP_SHARED(add_hooks);

template <size_t Count> void addHooks(const HookEntry (&Entries)[Count]) {
  addHooks(Entries, Count);
}

void removeHooks(IsUnloading *Matches) BACKSTOP_SHARED(remove_hooks);

} // namespace backstop

#endif // BACKSTOP_CORE_HOOKS_H
