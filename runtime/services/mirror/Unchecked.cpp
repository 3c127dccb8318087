//===- Unchecked.cpp - Slots for code without window checks ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An executable's shadow-stack code does not test the window, since the mirror
// is normally whole. If it is sparse, threads and noted stacks get their slots
// ahead of time. Any other stack gets them when the code first faults there.
//
// A fault while SIGSEGV is blocked ends the process. So a request to block
// every signal leaves that one out, and it counts as blocked while SIGSTKFLT
// is, which Linux never raises.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Context.h"
#include "core/Faults.h"
#include "core/Print.h"
#include "os/Maps.h"
#include "os/Peek.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

static constexpr SignalSet Segv = signalBit(SIGSEGV),
                           Marker = signalBit(SIGSTKFLT);

/// Returns whether \p Address is a slot of the stack at \p Sp, and now mapped.
__attribute__((noinline)) static bool mapSlotAt(uintptr_t Address,
                                                uintptr_t Sp) {
  constexpr uintptr_t LargestFrame = uintptr_t(1) << 31;
  const uintptr_t Origin = processOrigin(), Owner = ownerOf(Origin, Address);
  if (!Origin || Owner + PageSize - Sp > LargestFrame || !isReadable(Owner))
    return false;
  if (arch::runsOnValgrind())
    fatal("stack-outside-mirror",
          "the stack at 0x%lx has no slots, and Valgrind cannot resume after a "
          "fault\nHINT: call __backstop_note_stack for it, or compile with "
          "-fPIC",
          Owner);
  if (long Error = mapWindow(Origin, windowAround(Owner)))
    __backstop_mirror_fail_v1(Error, Owner);
  return isReadable(Address);
}

static bool filterFault(siginfo_t &Info, ucontext_t &Context) {
  if (Info.si_code != SEGV_MAPERR)
    return false;
  const bool WasSlot =
      mapSlotAt(uintptr_t(Info.si_addr),
                arch::getRegister(Context.uc_mcontext, arch::Register::Sp));
  // The slot's address gives the origin away.
  if (WasSlot) {
    Info.si_addr = nullptr;
    arch::eraseFaultAddress(Context.uc_mcontext);
  }
  forgetOrigin(WasSlot ? MappingDepth : ThreadDepth);
  return WasSlot;
}

void backstop::unblockFaults() {
  SignalSet Blocked = 0;
  if (Process->CatchesFaults &&
      !os::changeSignalMask(SIG_BLOCK, nullptr, &Blocked) && Blocked & Marker)
    os::changeSignalMask(SIG_UNBLOCK, &Segv, nullptr);
}

int __backstop_mirror_change_mask_v1(MaskFunction *Next, int How,
                                     const sigset_t *New, sigset_t *Old) {
  if (!Process->CatchesFaults)
    return Next(How, New, Old);
  sigset_t Changed;
  if (New && How != SIG_UNBLOCK && libc::kernelSet(*New) & Marker) {
    Changed = *New;
    libc::kernelSet(Changed) &= ~Segv;
    New = &Changed;
  }
  const int Result = Next(How, New, Old);
  if (!Result && Old && libc::kernelSet(*Old) & Marker)
    libc::kernelSet(*Old) |= Segv;
  return Result;
}

__attribute__((noinline)) static MirrorHeader &header() {
  return headerOf(processOrigin());
}

void backstop::catchFaults() {
  if (Process->CatchesFaults || !header().HasUncheckedCode)
    return;
  // This is where Valgrind puts the program, and the start of its heap.
  if (arch::runsOnValgrind())
    requireSlots({UserSpace.Start, 256 << 20});
  claimSignal(SIGSEGV, filterFault);
  changeAlone(header().Writer, [] {
    Process.unseal().CatchesFaults = true;
    Process.seal();
  });
  unblockFaults();
}

__attribute__((noinline)) static void noteUnchecked(const void *Code) {
  if (header().HasOlderThreads) {
    Mapping Entry;
    char Name[256] = "a module";
    findMapping(uintptr_t(Code), Entry, Name, sizeof(Name));
    fatal("unprotected-threads",
          "%s has code without thread checks, and threads that are older than "
          "the shadow mirror could enter it\nHINT: recompile all of it with "
          "-fPIC",
          Name);
  }
  __atomic_store_n(&header().HasUncheckedCode, true, __ATOMIC_SEQ_CST);
  if (!isWhole(processOrigin()))
    catchFaults();
}

void __backstop_mirror_note_unchecked_v1(const void *Code) {
  noteUnchecked(Code);
  forgetOrigin(MappingDepth);
}
