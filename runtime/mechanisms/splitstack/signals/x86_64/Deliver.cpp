//===- Deliver.cpp - From the kernel's frame to the handler ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides where the handler runs, by the rules that the kernel would apply if
// there were one stack, and copies the frame there. It runs just below the
// kernel's frame, with all signals blocked.
//
//===----------------------------------------------------------------------===//

#include "abi/SplitStack.h"
#include "abi/StubFrame.h"
#include "core/Print.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Memory.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/Mirror.h"

using namespace backstop;
using namespace backstop::splitstack;

/// How far below its pointer each kind of stack may hold live data.
static constexpr uintptr_t DataRedZone = BACKSTOP_SPLIT_RED_ZONE;
static constexpr uintptr_t ReturnRedZone = BACKSTOP_RED_ZONE;

namespace {
/// Where a handler runs.
struct Place {
  /// The copy ends below this. Zero if the kernel's frame can serve as it is.
  uintptr_t Top;
  bool IsOnProgramStack;
};
} // namespace

static bool isBetween(const char *Start, uintptr_t Pc, const char *End) {
  return Pc >= uintptr_t(Start) && Pc < uintptr_t(End);
}

/// Whether rsp is on a return stack and r14 on its data stack.
static bool isSplit(const KernelContext &Context) {
  const uintptr_t Sp = Context.Machine.gregs[REG_RSP];
  // The stub's last instructions run on the Delivery.
  const auto *Ending = reinterpret_cast<void *>(Context.Machine.gregs[REG_R14]);
  return isInReturnStacks(Sp) &&
         (Sp % 2 || Sp - uintptr_t(&deliveryOf(Ending)) <= sizeof(uintptr_t));
}

uintptr_t splitstack::dataSpOf(const KernelContext &Context) {
  return Context.Machine.gregs[isSplit(Context) ? REG_R14 : REG_RSP];
}

/// Whether the kernel has put the frame at the top of the alternate stack.
static bool hasSwitched(const KernelContext &Context) {
  return Context.Stack.ss_size &&
         !isInUse(Context.Stack, Context.Machine.gregs[REG_RSP]);
}

void splitstack::requireEarlierFrames(const KernelContext &Context) {
  if (hasSwitched(Context) && isInWayOfFrames(Context.Stack, dataSpOf(Context)))
    fatal("signal-stack-overwritten",
          "the kernel has put a signal frame over those of a handler, as it "
          "cannot tell that protected code is on the alternate stack\nHINT: "
          "set that handler and its stack with libc's sigaction and "
          "sigaltstack");
}

/// Returns the distance from the context to the end of the vector state, which
/// comes last.
static size_t frameSize(const KernelContext &Context) {
  constexpr size_t DescriptionAt = 464;
  uintptr_t Area = uintptr_t(Context.Machine.fpregs);
  if (!Area)
    return sizeof(Context) + sizeof(siginfo_t);
  auto &Description = *reinterpret_cast<_fpx_sw_bytes *>(Area + DescriptionAt);
  size_t Size = Description.magic1 == FP_XSTATE_MAGIC1
                    ? Description.extended_size
                    : sizeof(*Context.Machine.fpregs);
  return Area + Size - uintptr_t(&Context);
}

/// Where a copy of \p Context starts if it ends below \p Top.
static uintptr_t placeOfCopy(const KernelContext &Context, uintptr_t Top) {
  constexpr uintptr_t VectorAlignment = 64;
  const uintptr_t From = uintptr_t(&Context);
  return From + alignDown(Top - max(frameSize(Context), LeastFrameSize) - From,
                          VectorAlignment);
}

/// A runtime such as Go's asks the kernel whether there is an alternate stack,
/// and then relies on it to keep handlers off its own small stacks. Returns the
/// top of a stack that serves for that, or zero if there is no need or none.
static uintptr_t chooseSpareStack(const KernelContext &Context,
                                  uintptr_t DataSp, const Action &Wanted) {
  const stack_t &Known = Context.Stack;
  const stack_t ForData = spareDataStackOf(Known);
  if (isOnOwnStack(Known, DataSp) ||
      (isInReturnStacks(Context.Machine.gregs[REG_RSP]) &&
       !holds(ForData, DataSp)))
    return 0;
  if (!relay().Guarded.contains(uintptr_t(Wanted.Handler)))
    return topOf(spareStackIn(Known));
  // An earlier handler may have left that stack without returning.
  const auto *First =
      reinterpret_cast<KernelContext *>(placeOfCopy(Context, topOf(ForData)));
  requireSlots({uintptr_t(ForData.ss_sp), topOf(ForData)});
  if (holds(ForData, DataSp) || deliveryOf(First).Copy == First ||
      failed(os::protect(uintptr_t(ForData.ss_sp), ForData.ss_size,
                         PROT_READ | PROT_WRITE)))
    return 0;
  return topOf(ForData);
}

/// \p IsApart says that the frame does not lie on the interrupted stack.
static Place choosePlace(const KernelContext &Context, bool IsSplit,
                         bool IsApart, const Action &Wanted) {
  // What this function's callers have yet to put on its stack.
  constexpr uintptr_t OwnRoom = 512;
  const stack_t &Known = Context.Stack;
  const stack_t *Recorded = programStackBehind(Known);
  const stack_t &Program = Recorded ? *Recorded : Known;
  const uintptr_t Sp = Context.Machine.gregs[REG_RSP];
  const uintptr_t DataSp = dataSpOf(Context);
  const bool KernelSwitched = hasSwitched(Context);
  requireEarlierFrames(Context);

  // Leaving a stack while a handler is on it would make it look free.
  if (Wanted.Flags & SA_ONSTACK && KernelSwitched && !isOnKernelStack(DataSp)) {
    if (Program.ss_size && !isInUse(Program, DataSp))
      return {Recorded ? topOf(Program) : 0, true};
    if (!Program.ss_size)
      if (uintptr_t Top = chooseSpareStack(Context, DataSp, Wanted))
        return {Top, false};
  }

  Place Result = {0, isInUse(Program, DataSp)};
  const uintptr_t Here = uintptr_t(__builtin_frame_address(0));
  if (IsSplit) {
    uintptr_t LowestLive = KernelSwitched ? Sp - ReturnRedZone : Here - OwnRoom;
    Result.Top = min(DataSp - DataRedZone, ownerOf(LowestLive));
  } else if (KernelSwitched || IsApart) {
    Result.Top = DataSp - DataRedZone;
  }
  return Result;
}

// The kernel puts these two on either side of the context.
static uintptr_t &restorerOf(KernelContext &Context) {
  return reinterpret_cast<uintptr_t *>(&Context)[-1];
}
static siginfo_t *infoOf(KernelContext &Context) {
  return reinterpret_cast<siginfo_t *>(&Context + 1);
}

/// Writes a word in each page, so that a full stack gives an error and no
/// fault.
static bool canOverwrite(uintptr_t Start, uintptr_t End) {
  for (; Start < End; Start = alignDown(Start, PageSize) + PageSize)
    if (os::changeSignalMask(SIG_BLOCK, nullptr,
                             reinterpret_cast<SignalSet *>(Start)) == -EFAULT)
      return false;
  return true;
}

static void sendAgain(int Signal, siginfo_t &Info) {
  ThreadId Self = ThreadId::current();
  os::signalThread(Self, Signal, Info);
}

/// Does as the kernel does when a frame does not fit: sends SIGSEGV instead.
__attribute__((noinline)) static void failDelivery(int Signal,
                                                   KernelContext &Context) {
  if (Signal == SIGSEGV || Context.Mask & signalBit(SIGSEGV)) {
    os::restoreDefaultAction(SIGSEGV);
    Context.Mask &= ~signalBit(SIGSEGV);
  }
  siginfo_t Info = {};
  Info.si_signo = SIGSEGV;
  Info.si_code = SI_KERNEL;
  sendAgain(SIGSEGV, Info);
}

/// Returns null if the copy does not fit.
static KernelContext *copyFrame(KernelContext &Context, Place Where,
                                const stack_t &Program) {
  const uintptr_t From = uintptr_t(&Context),
                  To = placeOfCopy(Context, Where.Top);
  const size_t Size = frameSize(Context);
  const uintptr_t ReturnAddressAt = To - CONTEXT_ABOVE_RSP - sizeof(uintptr_t);
  if (Where.IsOnProgramStack && !holds(Program, ReturnAddressAt))
    return nullptr;
  // With no stack to recover on, a fault in the copying is the right end.
  if (!Where.IsOnProgramStack && Program.ss_size &&
      !canOverwrite(ReturnAddressAt, To + Size))
    return nullptr;

  auto *Copy = reinterpret_cast<KernelContext *>(To);
  restorerOf(*Copy) = restorerOf(Context);
  copyBytes(Copy, &Context, Size);
  if (Context.Machine.fpregs)
    Copy->Machine.fpregs = reinterpret_cast<fpregset_t>(
        uintptr_t(Context.Machine.fpregs) - From + To);
  return Copy;
}

static Delivery *deliver(int Signal, unsigned Entry, KernelContext &Context,
                         SignalSet KernelMask, bool IsApart) {
  const Action &Wanted = relay().BySignal[Signal].Actions[Entry];
  stack_t *Recorded = programStackBehind(Context.Stack);
  const stack_t Program = Recorded ? *Recorded : Context.Stack;
  const bool IsSplit = isSplit(Context);
  const Place Where = choosePlace(Context, IsSplit, IsApart, Wanted);
  KernelContext *Copy =
      Where.Top ? copyFrame(Context, Where, Program) : &Context;
  if (!Copy) {
    failDelivery(Signal, Context);
    return nullptr;
  }

  requireSlots({uintptr_t(Copy), uintptr_t(Copy) + LeastFrameSize});
  Delivery &Result = deliveryOf(Copy);
  Result.Restorer = restorerOf(Context);
  Result.Context = Context;
  Result.Context.Machine.fpregs = Copy->Machine.fpregs;
  Result.Copy = Copy;
  Result.Info = infoOf(*Copy);
  Result.Handler = Wanted.Handler;
  // Takes out what Actions.cpp has added. An allocator blocks one of those
  // signals outside a call like sigsuspend, but not in its handlers.
  const SignalSet Added = (libc::OwnSignals & ~Context.Mask) |
                          signalBit(libc::SetIdSignal) |
                          (Wanted.Flags & SA_NODEFER ? signalBit(Signal) : 0);
  Result.HandlerMask = (KernelMask & ~Added) | Wanted.Mask;
  Result.Signal = Signal;
  const uintptr_t Pc = Context.Machine.gregs[REG_RIP];
  Result.IsProtected =
      !relay().Guarded.empty() &&
      (IsSplit || relay().Guarded.contains(Pc) ||
       isBetween(__backstop_relay_enter, Pc, __backstop_relay_end));
  Result.ForUnwinders = Result.IsProtected ? &Result.Context : Copy;
  Result.ProgramStack = Copy->Stack = Program;
  Result.StackChanges =
      __atomic_load_n(&__backstop_relay_stack_changes, __ATOMIC_RELAXED);

  // This takes the return through Resume.cpp, which explains.
  Result.StackChanges -= arch::runsOnValgrind();
  if (Recorded && Program.ss_flags & AutoDisarm) {
    *Recorded = NoStack;
    --Result.StackChanges;
  }
  // The kernel would not see that protected code is on the program's stack.
  if (!Recorded && isInUse(Program, uintptr_t(Copy)))
    reclaimKernelStack(Program);
  // rt_sigreturn would set the kernel stack to this, though the handler may by
  // then have made one or moved to another thread. It skips an invalid request.
  constexpr int InvalidMode = 4;
  if (!(Context.Stack.ss_flags & AutoDisarm))
    Result.Context.Stack.ss_flags = InvalidMode;
  return &Result;
}

/// Whether \p Context is that of the stub, entered by the kernel for another
/// signal and not yet past blocking the rest.
static bool isEnteringStub(const KernelContext &Context) {
  const greg_t *Registers = Context.Machine.gregs;
  const uintptr_t Pc = Registers[REG_RIP];
  return isBetween(__backstop_relay_from_kernel, Pc,
                   __backstop_relay_blocked) ||
         (isBetween(__backstop_relay_enter, Pc, __backstop_relay_from_kernel) &&
          Registers[REG_RDX] == Registers[REG_RSP] + greg_t(sizeof(greg_t)));
}

/// \p KernelMask was in force when the stub was entered. Returns null if no
/// handler is to run.
extern "C" Delivery *__backstop_relay_deliver(int Signal, unsigned Entry,
                                              KernelContext &Context,
                                              SignalSet KernelMask) {
  if (!isEnteringStub(Context))
    return deliver(Signal, Entry, Context, KernelMask, /*IsApart=*/false);

  // Delivers the earlier signal, and lets this one interrupt that just before
  // its handler is called.
  greg_t *Registers = Context.Machine.gregs;
  const uintptr_t Offset =
      Registers[REG_RIP] - uintptr_t(__backstop_relay_enter);
  const bool IsInEntry = Offset < uintptr_t(RELAY_ENTRIES) * RELAY_ENTRY_SIZE;
  auto &Earlier = *reinterpret_cast<KernelContext *>(Registers[REG_RSP] +
                                                     sizeof(uintptr_t));
  const Delivery *First = __backstop_relay_deliver(
      int(Registers[IsInEntry ? REG_RDI : REG_R9]),
      IsInEntry ? Offset / RELAY_ENTRY_SIZE : Registers[REG_R8], Earlier,
      Context.Mask);
  if (!First) {
    Registers[REG_RIP] = greg_t(__backstop_relay_skip);
    Context.Mask = AllSignals;
    sendAgain(Signal, *infoOf(Context));
    return nullptr;
  }
  // These were blocked only for the kernel's sake.
  const SignalSet Released = Context.Mask & ~First->HandlerMask;
  Registers[REG_RIP] = greg_t(__backstop_relay_unblocked);
  Registers[REG_RSP] = greg_t(First->Copy) - CONTEXT_ABOVE_RSP;
  Registers[REG_RBX] = greg_t(First->ForUnwinders);
  Context.Mask = First->HandlerMask;
  return deliver(Signal, Entry, Context, KernelMask & ~Released,
                 /*IsApart=*/First->Copy != &Earlier);
}
