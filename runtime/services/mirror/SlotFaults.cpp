//===- SlotFaults.cpp - Slots for code that faults on them ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sparse mirror lacks a slot in three cases that nothing announces: code
// without window checks has switched to a new stack, a stack of unknown size is
// deeper than was guessed, or slots that were left to grow cannot. A handler of
// SIGSEGV then maps them, or reports the cause.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Context.h"
#include "arch/x86_64/Switch.h"
#include "core/Faults.h"
#include "core/Module.h"
#include "core/Print.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/StandIns.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

static constexpr uintptr_t LargestFrame = uintptr_t(1) << 31;

/// Whether \p Address may lie in the frame that has the stack pointer \p Sp.
static bool isOfFrame(uintptr_t Address, uintptr_t Sp) {
  return Address + PageSize - Sp <= LargestFrame;
}

/// Whether code that has the stack pointer \p Sp may use the slot at
/// \p Address.
static bool isWithinReach(uintptr_t Origin, uintptr_t Address, uintptr_t Sp) {
  // A return stack's pointer lies among the slots that its code uses.
  return isOfFrame(ownerOf(Origin, Address), Sp) ||
         (isInMirror(Origin, Sp) &&
          Range{Sp, Sp}.padded(LargestFrame / 2).contains(Address));
}

/// Returns whether \p Address is a slot of the stack at \p Sp, and now mapped.
static bool mapSlotAt(uintptr_t Address, uintptr_t Sp) {
  const uintptr_t Origin = processOrigin(), Owner = ownerOf(Origin, Address);
  if (!Origin || !isWithinReach(Origin, Address, Sp) || !isReadable(Owner))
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

/// A fibre may have brought protected frames to a thread that has no base.
/// Returns whether that explains a fault at \p Address, and gives it the base.
static bool provideMissingBase(uintptr_t Address, uintptr_t Sp) {
  if (!Process->RecordedOrigin || Process->BaseError ||
      !isOfFrame(ownerOf(/*Origin=*/0, Address), Sp) ||
      classifyBase() != BaseState::Unset)
    return false;
  provideBase();
  return true;
}

/// Stops the process if protected code has faulted because the program has
/// taken the base.
static void checkForeignBase(const siginfo_t &Info, uintptr_t Sp) {
  const uintptr_t Base = askForBase();
  // The processor names no address that lies outside the address space.
  if (Info.si_code == SI_KERNEL
          ? !UserSpace.contains(Base + Sp / 2)
          : isOfFrame(ownerOf(Base, uintptr_t(Info.si_addr)), Sp))
    requireBase();
}

__attribute__((noinline)) static bool serveFault(const siginfo_t &Info,
                                                 uintptr_t Sp) {
  if (classifyBase() == BaseState::Foreign) {
    checkForeignBase(Info, Sp);
    if (!Process->RecordedOrigin)
      return false;
  }
  const auto Address = uintptr_t(Info.si_addr);
  return Info.si_code == SEGV_MAPERR &&
         (provideMissingBase(Address, Sp) || mapSlotAt(Address, Sp));
}

static bool filterFault(siginfo_t &Info, ucontext_t &Context) {
  if (Info.si_code <= 0)
    return withholdSentFault(Info, Context);
  const bool WasSlot = serveFault(
      Info, arch::getRegister(Context.uc_mcontext, arch::Register::Sp));
  // The slot's address gives the origin away.
  if (WasSlot) {
    Info.si_addr = nullptr;
    arch::eraseFaultAddress(Context.uc_mcontext);
  }
  forgetOrigin(WasSlot ? MappingDepth : ThreadDepth);
  return WasSlot;
}

void backstop::watchFaults() { claimSignal(SIGSEGV, filterFault); }

static bool canBeUnloaded() {
  return !Process->HasInterposers && !staysLoaded();
}

__attribute__((noinline)) static bool &hasLastingCatcher() {
  return headerOf(processOrigin()).HasLastingCatcher;
}

__attribute__((noinline)) static void startCatching() {
  // The host could save a second handler and restore it by way of the first
  // copy's stand-in. The two would then pass faults to each other.
  const bool IsServed = hasLastingCatcher() && !Process->HasInterposers &&
                        (canBeUnloaded() || areStandInsBound());
  if (!IsServed) {
    noteGenuineMask();
    watchFaults();
  }
  if (!canBeUnloaded())
    hasLastingCatcher() = true;
  addHooks({{hook::ChangeSignalMask, __backstop_mirror_change_mask_v1},
            {hook::ApparentMask, revealFaultMask}});
  bool IsFirst;
  changeAlone(headerOf(processOrigin()).Writer, [&] {
    IsFirst = !__atomic_exchange_n(&Process.unseal().CatchesFaults, true,
                                   __ATOMIC_SEQ_CST);
    Process.seal();
  });
  // This may wait for the loader, and so holds no lock.
  if (!IsFirst || IsServed || canBeUnloaded() ||
      !bindStandIns(Process->HasInterposers))
    return;
  changeAlone(headerOf(processOrigin()).Writer, [] {
    Process.unseal().SeesMasks = true;
    Process.seal();
  });
  // The host may have got in between.
  watchFaults();
  unblockFaultsInHandlers();
}

void backstop::catchFaults() {
  if (!Process->CatchesFaults) {
    startCatching();
    forgetOrigin(ObtainDepth);
  }
  unblockFaults();
}

/// Whether this copy of the runtime has set HasUnloadableCatcher.
static bool IsUnloadableCatcher;

__attribute__((noinline)) static bool &hasUnloadableCatcher() {
  return headerOf(processOrigin()).HasUnloadableCatcher;
}

bool backstop::hasTakenPrecaution() {
  return Process->CatchesFaults ||
         (canBeUnloaded() && (hasUnloadableCatcher() || hasLastingCatcher()));
}

void backstop::catchFaultsAsPrecaution() {
  if (!canBeUnloaded())
    return catchFaults();
  // One handler serves every copy.
  if (hasLastingCatcher() ||
      __atomic_exchange_n(&hasUnloadableCatcher(), true, __ATOMIC_RELAXED))
    return;
  IsUnloadableCatcher = true;
  watchFaults();
}

__attribute__((destructor(101))) static void stopBeingCatcher() {
  if (!IsUnloadableCatcher)
    return;
  hasUnloadableCatcher() = false;
  forgetOrigin(ThreadDepth);
}

/// A fibre's stack may be small.
__attribute__((noinline)) static void takePrecautionOnOtherStack() {
  auto *Take = +[](void *) { catchFaultsAsPrecaution(); };
  // Valgrind would take a switch to a nearby stack for a change of depth.
  if (arch::runsOnValgrind())
    return __backstop_run_on_stack(
        nullptr, Take, static_cast<char *>(__builtin_frame_address(0)) - 256);
  constexpr size_t Size = 64 << 10;
  const long Stack = os::map(0, Size, PROT_READ | PROT_WRITE);
  if (failed(Stack))
    return;
  const SignalSet Behind = saveFaultMask();
  const SignalSet Mask = os::setSignalMask(AllSignals);
  __backstop_run_on_stack(nullptr, Take,
                          reinterpret_cast<void *>(Stack + Size));
  // What has been noted meanwhile is of the full mask.
  threadWordsAt(threadWordsOffset()).BehindMarker = Behind;
  os::setSignalMask(Mask);
  os::unmap(Stack, Size);
}

void __backstop_mirror_expect_deep_stacks_v1() {
  const bool IsCatching = hasTakenPrecaution();
  // A handler that reports a crash must find SIGSEGV as it has left it.
  if (!IsCatching && os::isOnSignalStack())
    return;
  threadWordsAt(threadWordsOffset()).ExpectsDeepStacks = true;
  if (!IsCatching)
    takePrecautionOnOtherStack();
  unblockFaults();
}

__attribute__((noinline)) static bool hasGrowingSlots() {
  return __atomic_load_n(&headerOf(processOrigin()).HasGrowingSlots,
                         __ATOMIC_RELAXED);
}

void backstop::catchFaultsIfSlotsGrow() {
  if (hasGrowingSlots())
    catchFaults();
}
