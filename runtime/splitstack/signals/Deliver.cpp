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

#include "common/Lock.h"
#include "common/Print.h"
#include "common/ReturnStacks.h"
#include "splitstack/signals/KernelStack.h"
#include "splitstack/signals/Relay.h"

using namespace backstop;
using namespace backstop::splitstack;

/// How far below its pointer each kind of stack may hold live data.
static constexpr uintptr_t DataRedZone = 256, ReturnRedZone = 128;

namespace {
/// Where a handler runs.
struct Place {
  /// The copy ends below this. Zero if the kernel's frame can serve as it is.
  uintptr_t Top;
  bool IsOnProgramStack;
};
} // namespace

static bool isKnownProtected(uintptr_t Pc) {
  const ExecutableInfo &Executable = relay().Executable;
  return (Pc >= Executable.CodeStart && Pc < Executable.CodeEnd) ||
         (Pc >= uintptr_t(__backstop_relay_enter) &&
          Pc < uintptr_t(__backstop_relay_end));
}

/// Whether rsp is on a return stack and r14 on its data stack. A handler that
/// the kernel entered directly has rsp there too, but its own use for r14.
static bool isSplit(const KernelContext &Context) {
  // A slow path may push below the slot. Large frames leave rsp far above it.
  constexpr intptr_t MostBelow = 64 * 1024, MostAbove = intptr_t(1) << 36;
  const greg_t *Registers = Context.Machine.gregs;
  intptr_t Distance = Registers[REG_RSP] - slotOf(Registers[REG_R14]);
  if (Distance < -MostBelow || Distance > MostAbove ||
      !isInReturnStacks(Registers[REG_RSP]))
    return false;
  // A mask that merely blocks everything has both of glibc's signals.
  bool IsBeingCancelled = Context.Mask & signalBit(CancelSignal) &&
                          !(Context.Mask & signalBit(SetIdSignal));
  return !IsBeingCancelled || isKnownProtected(Registers[REG_RIP]);
}

static Place choosePlace(const KernelContext &Context, bool IsSplit,
                         const stack_t &Program, bool WantsProgramStack) {
  // What this function's caller has yet to put on its stack.
  constexpr uintptr_t OwnRoom = 512;
  const stack_t &Known = Context.Stack;
  const uintptr_t Sp = Context.Machine.gregs[REG_RSP];
  const uintptr_t DataSp = IsSplit ? Context.Machine.gregs[REG_R14] : Sp;
  const bool KernelSwitched = Known.ss_size && !isInUse(Known, Sp);
  if (KernelSwitched && isInUse(Known, DataSp))
    fatal("signal-stack-overwritten",
          "the kernel has put a signal frame over those of a handler, as it "
          "cannot tell that protected code is on the alternate stack\nHINT: "
          "set that handler and its stack with libc's sigaction and "
          "sigaltstack");

  // Leaving the known stack while it is in use would make it look free.
  if (WantsProgramStack && KernelSwitched && Program.ss_size &&
      !isInUse(Program, DataSp))
    return {Program.ss_sp == Known.ss_sp ? 0 : topOf(Program), true};

  Place Result = {0, isInUse(Program, DataSp)};
  if (IsSplit) {
    uintptr_t LowestLive =
        KernelSwitched ? Sp - ReturnRedZone
                       : uintptr_t(__builtin_frame_address(0)) - OwnRoom;
    Result.Top = min(DataSp - DataRedZone, ownerOf(LowestLive));
  } else if (KernelSwitched) {
    Result.Top = DataSp - DataRedZone;
  }
  return Result;
}

/// From the context to the end of the vector state, which comes last.
static size_t frameSize(const KernelContext &Context, const siginfo_t *Info) {
  constexpr size_t DescriptionAt = 464;
  uintptr_t Area = uintptr_t(Context.Machine.fpregs);
  if (!Area)
    return uintptr_t(Info + 1) - uintptr_t(&Context);
  auto &Description = *reinterpret_cast<_fpx_sw_bytes *>(Area + DescriptionAt);
  size_t Size = Description.magic1 == FP_XSTATE_MAGIC1
                    ? Description.extended_size
                    : sizeof(*Context.Machine.fpregs);
  return Area + Size - uintptr_t(&Context);
}

/// Writes a word in each page, so that a full stack gives an error and no
/// fault.
static bool canOverwrite(uintptr_t Start, uintptr_t End) {
  for (; Start < End; Start = alignDown(Start, PageSize) + PageSize)
    if (sys(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, Start, sizeof(SignalSet)) ==
        -EFAULT)
      return false;
  return true;
}

/// Does as the kernel does when a frame does not fit: sends SIGSEGV instead.
__attribute__((noinline)) static void failDelivery(int Signal,
                                                   KernelContext &Context) {
  if (Signal == SIGSEGV || Context.Mask & signalBit(SIGSEGV)) {
    const uintptr_t DefaultAction[4] = {};
    sys(SYS_rt_sigaction, SIGSEGV, DefaultAction, nullptr, sizeof(SignalSet));
    Context.Mask &= ~signalBit(SIGSEGV);
  }
  siginfo_t Info = {};
  Info.si_signo = SIGSEGV;
  Info.si_code = SI_KERNEL;
  ThreadId Self = ThreadId::current();
  sys(SYS_rt_tgsigqueueinfo, Self.Process, Self.Thread, SIGSEGV, &Info);
}

/// Returns null if the copy does not fit.
static KernelContext *copyFrame(const KernelContext &Context,
                                const siginfo_t *Info, Place Where,
                                const stack_t &Program) {
  constexpr uintptr_t VectorAlignment = 64;
  const uintptr_t From = uintptr_t(&Context);
  const size_t Size = frameSize(Context, Info);
  const uintptr_t To =
      From +
      alignDown(Where.Top - max(Size, LeastFrameSize) - From, VectorAlignment);
  const uintptr_t ReturnAddressAt = To - sizeof(uintptr_t);
  if (Where.IsOnProgramStack && !holds(Program, ReturnAddressAt))
    return nullptr;
  // With no stack to recover on, a fault in the copying is the right end.
  if (!Where.IsOnProgramStack && Program.ss_size &&
      !canOverwrite(ReturnAddressAt, To + Size))
    return nullptr;

  auto *Copy = reinterpret_cast<KernelContext *>(To);
  copyBytes(Copy, &Context, Size);
  if (Context.Machine.fpregs)
    Copy->Machine.fpregs = reinterpret_cast<fpregset_t>(
        uintptr_t(Context.Machine.fpregs) - From + To);
  return Copy;
}

/// Returns null if no handler is to run.
extern "C" Delivery *__backstop_relay_deliver(int Signal, siginfo_t *Info,
                                              KernelContext &Context,
                                              unsigned Entry) {
  const Action &Wanted = relay().BySignal[Signal].Actions[Entry];
  stack_t *Recorded = programStackBehind(Context.Stack);
  const stack_t Program = Recorded ? *Recorded : Context.Stack;
  const bool IsSplit = isSplit(Context);
  const Place Where =
      choosePlace(Context, IsSplit, Program, Wanted.Flags & SA_ONSTACK);
  KernelContext *Copy =
      Where.Top ? copyFrame(Context, Info, Where, Program) : &Context;
  if (!Copy) {
    failDelivery(Signal, Context);
    return nullptr;
  }

  Delivery &Result = deliveryOf(Copy);
  Result.Restorer = reinterpret_cast<uintptr_t *>(&Context)[-1];
  Result.Context = Context;
  Result.Context.Machine.fpregs = Copy->Machine.fpregs;
  Result.Copy = Copy;
  Result.Info = reinterpret_cast<siginfo_t *>(
      uintptr_t(Info) - uintptr_t(&Context) + uintptr_t(Copy));
  Result.Handler = Wanted.Handler;
  Result.HandlerMask = Context.Mask | Wanted.Mask |
                       (Wanted.Flags & SA_NODEFER ? 0 : signalBit(Signal));
  Result.Signal = Signal;
  Result.IsProtected =
      IsSplit || isKnownProtected(Context.Machine.gregs[REG_RIP]);
  Result.ForUnwinders = Result.IsProtected ? &Result.Context : Copy;
  Result.Disarmed = NoStack;
  Copy->Stack = Program;

  if (Recorded && Program.ss_flags & AutoDisarm) {
    Result.Disarmed = Program;
    *Recorded = NoStack;
  }
  // rt_sigreturn would set the kernel stack to this, though the handler may by
  // then have made one or moved to another thread. It skips an invalid request.
  constexpr int InvalidMode = 4;
  if (!(Context.Stack.ss_flags & AutoDisarm))
    Result.Context.Stack.ss_flags = InvalidMode;
  return &Result;
}
