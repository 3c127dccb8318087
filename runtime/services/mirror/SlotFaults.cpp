//===- SlotFaults.cpp - Slots for code that faults on them ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sparse mirror lacks a slot in two cases that nothing announces: code
// without window checks has switched to a new stack, or slots that were left to
// grow cannot. A handler of SIGSEGV then maps them, or reports the cause.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Context.h"
#include "core/Faults.h"
#include "core/Print.h"
#include "os/Peek.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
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

__attribute__((noinline)) static bool serveFault(uintptr_t Address,
                                                 uintptr_t Sp) {
  return provideMissingBase(Address, Sp) || mapSlotAt(Address, Sp);
}

static bool filterFault(siginfo_t &Info, ucontext_t &Context) {
  if (Info.si_code <= 0)
    return withholdSentFault(Info, Context);
  if (Info.si_code != SEGV_MAPERR)
    return false;
  const bool WasSlot =
      serveFault(uintptr_t(Info.si_addr),
                 arch::getRegister(Context.uc_mcontext, arch::Register::Sp));
  // The slot's address gives the origin away.
  if (WasSlot) {
    Info.si_addr = nullptr;
    arch::eraseFaultAddress(Context.uc_mcontext);
  }
  forgetOrigin(WasSlot ? MappingDepth : ThreadDepth);
  return WasSlot;
}

__attribute__((noinline)) static void startCatching() {
  claimSignal(SIGSEGV, filterFault);
  addHooks({{hook::ChangeSignalMask, __backstop_mirror_change_mask_v1}});
  changeAlone(headerOf(processOrigin()).Writer, [] {
    __atomic_store_n(&Process.unseal().CatchesFaults, true, __ATOMIC_SEQ_CST);
    Process.seal();
  });
}

void backstop::catchFaults() {
  if (!Process->CatchesFaults) {
    startCatching();
    forgetOrigin(MappingDepth);
  }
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
