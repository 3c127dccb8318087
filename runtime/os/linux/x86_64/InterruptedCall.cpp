//===- InterruptedCall.cpp - Hiding a signal from a system call -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A call that can simply be made again is. Any other is finished by a stub,
// which then goes on behind the program's own instruction.
//
//===----------------------------------------------------------------------===//

#include "os/InterruptedCall.h"
#include "arch/x86_64/Context.h"
#include "os/Peek.h"
#include "os/linux/Batches.h"
#include "os/linux/ControlMessages.h"
#include "os/linux/Syscall.h"
#include "os/linux/Waiting.h"
#include "os/linux/x86_64/CallNumber.h"

using namespace backstop;
using namespace backstop::os;
using arch::SystemCallSize;

namespace {
/// __backstop_finish_call saves the registers in this form.
struct Unfinished {
  SystemCall Call;
  long Result;
};
} // namespace

/// The stub gets one word. From its low end, that has the call's number, the
/// room for control messages and the microseconds waited.
constexpr unsigned NumberBits = 10, WaitedShift = NumberBits + ControlRoomBits;

#pragma GCC visibility push(hidden)
extern "C" void __backstop_finish_call();
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): this is a label.
extern "C" const char __backstop_repeated_call[];

extern "C" long __backstop_finish_saved_call(Unfinished &Saved) {
  const uint64_t Waited = uint64_t(Saved.Call.Number) >> WaitedShift;
  const size_t ControlRoom =
      uint64_t(Saved.Call.Number) % (1 << WaitedShift) >> NumberBits;
  Saved.Call.Number &= (1 << NumberBits) - 1;
  const Outcome Done = Saved.Result > 0
                           ? Outcome{Saved.Result, false}
                           : finishWait(Saved.Call, Waited * Microsecond);
  if (Done.IsFinal)
    return Done.Result;
  return isBatch(Saved.Call)
             ? finishBatch(Saved.Call, Done.Result)
             : finishTransfer(Saved.Call, Done.Result, ControlRoom);
}
#pragma GCC visibility pop

static bool isSystemCall(uintptr_t Address) {
  return peekOrZero<uint16_t>(Address) == 0x050f;
}

/// Whether the kernel has set the thread back to a system call. In a loop, this
/// may also hold just before the next one.
static bool isRestarted(const greg_t *Registers) {
  return Registers[REG_RCX] == Registers[REG_RIP] + SystemCallSize &&
         isSystemCall(Registers[REG_RIP]);
}

static SystemCall callOf(const greg_t *Registers, long Number) {
  return {{Registers[REG_RDI], Registers[REG_RSI], Registers[REG_RDX],
           Registers[REG_R10], Registers[REG_R8], Registers[REG_R9]},
          Number};
}

/// The thread may have left the call that was \p Seen, and made another at the
/// same place. And a jump may have led past the constant that the code shows.
static long findNumber(const mcontext_t &Machine, long Seen, NotedCall Noted) {
  const CallNumber Decoded = decodeCallNumber(Machine);
  // This hides the number once the process has been suspended or traced.
  if (Seen == SYS_restart_syscall)
    Seen = -1;
  if (Decoded.Value >= 0 && (!Decoded.IsConstant || Seen < 0))
    return Decoded.Value;
  return Seen >= 0 ? Seen : Noted.Number;
}

bool os::isResumable(long Number) { return isWait({{}, Number}); }

uintptr_t os::findWaitMask(long Number, const long (&Args)[6]) {
  SystemCall Call = {{}, Number};
  copyBytes(Call.Args, Args, sizeof(Args));
  return findSignalMask(Call);
}

void os::resumeCall(mcontext_t &Machine, SleepingCall Seen, NotedCall Noted,
                    uint64_t Paused) {
  greg_t *Registers = Machine.gregs;
  const greg_t Pc = Registers[REG_RIP], Result = Registers[REG_RAX];
  auto Finish = [&](long Number) {
    const uint64_t Waited =
        min(Noted.Waited / Microsecond, UINT64_MAX >> WaitedShift);
    Registers[REG_R11] =
        greg_t(Waited << WaitedShift | Noted.ControlRoom << NumberBits) |
        Number;
    Registers[REG_RIP] = greg_t(__backstop_finish_call);
  };
  // The kernel restarts a read of a terminal, but with its whole timeout.
  if (isRestarted(Registers) && isTimedRead(callOf(Registers, Result))) {
    Registers[REG_RAX] = -EINTR;
    if (Registers[REG_RCX] != greg_t(__backstop_repeated_call))
      return Finish(Result);
    Registers[REG_RIP] += SystemCallSize;
    Registers[REG_RCX] = 0;
    return;
  }
  // The instruction leaves the address after it in rcx.
  if (Registers[REG_RCX] != Pc || (Result != -EINTR && Result <= 0) ||
      !isSystemCall(Pc - SystemCallSize))
    return;
  const bool WasAsleep = Seen.Number >= 0 && Seen.Pc == uint32_t(Pc) &&
                         Seen.Sp == uint32_t(Registers[REG_RSP]);
  const SystemCall Call = callOf(
      Registers, findNumber(Machine, WasAsleep ? Seen.Number : -1, Noted));
  auto *IsShort = isBatch(Call) ? isShortBatch : isShortTransfer;
  if (Result > 0 ? !IsShort(Call, Result) : !isWait(Call))
    return;
  // A thread that was awake may have just returned from the handler that its
  // own mask lets in. That EINTR is the very thing it waits for.
  if (Result < 0 && !WasAsleep && !Noted.IsUnderOwnMask && findSignalMask(Call))
    return;

  if (Pc == greg_t(__backstop_repeated_call)) {
    Registers[REG_RCX] = 0;
  } else if (Result < 0 && !hasRelativeTimeout(Call)) {
    shortenInPlace(Call, Paused);
    Registers[REG_RAX] = Call.Number;
    Registers[REG_RIP] -= SystemCallSize;
  } else {
    Noted.Waited = tellsWhatIsLeft(Call) ? Paused : max(Noted.Waited, Paused);
    Finish(Call.Number);
  }
}

void os::restartCall(mcontext_t &Machine, SleepingCall Seen) {
  mcontext_t Resumed = Machine;
  resumeCall(Resumed, Seen, {}, /*Paused=*/0);
  if (Resumed.gregs[REG_RIP] == greg_t(__backstop_finish_call))
    arch::restartSystemCall(Machine, Resumed.gregs[REG_R11]);
  else
    Machine = Resumed;
}

void os::failRestartedCall(mcontext_t &Machine) {
  greg_t *Registers = Machine.gregs;
  if (isRestarted(Registers) &&
      isInterruptible(callOf(Registers, Registers[REG_RAX]))) {
    Registers[REG_RAX] = -EINTR;
    Registers[REG_RIP] += SystemCallSize;
  }
}
