//===- Waiting.cpp - The system calls that a signal cuts short ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions that finish a call run on the program's stack, in place of its
// system call, and keep the vector registers.
//
//===----------------------------------------------------------------------===//

#include "os/linux/Waiting.h"
#include "os/Peek.h"
#include "os/Threads.h"
#include "os/linux/Descriptors.h"
#include "os/linux/Syscall.h"

#include <poll.h>
#include <sys/socket.h>

using namespace backstop;
using namespace backstop::os;

namespace {
enum class Timeout : uint8_t {
  /// The call has none, or an absolute one.
  None,
  /// The kernel updates it. It is a timespec, or for select a timeval.
  Updated,
  Milliseconds,
  Timespec,
  /// Like Timespec, but the next argument may point to what is left.
  Sleep,
  /// The argument points to a RingArgument.
  Ring,
  // These are options of the socket or the terminal that the argument names.
  Receive,
  Send
};

constexpr uint8_t NoArg = 6;

struct Wait {
  uint16_t Number;
  Timeout Kind = Timeout::None;
  /// These are the indices of arguments.
  uint8_t TimeoutArg = 0, MaskArg = NoArg;
};

struct RingArgument {
  uint64_t Mask, Sizes;
  const timespec *Time;
};
} // namespace

constexpr uint16_t EpollPwait2 = 441;

static constexpr Wait Waits[] = {{SYS_pause},
                                 {SYS_select, Timeout::Updated, 4},
                                 {SYS_msgrcv},
                                 {SYS_msgsnd},
                                 {SYS_semop},
                                 {SYS_rt_sigsuspend, Timeout::None, 0, 0},
                                 {SYS_ppoll, Timeout::Updated, 2, 3},
                                 {SYS_pselect6, Timeout::Updated, 4, 5},
                                 {SYS_poll, Timeout::Milliseconds, 2},
                                 {SYS_epoll_wait, Timeout::Milliseconds, 3},
                                 {SYS_epoll_pwait, Timeout::Milliseconds, 3, 4},
                                 {EpollPwait2, Timeout::Timespec, 3, 4},
                                 {SYS_futex, Timeout::Timespec, 3},
                                 {SYS_rt_sigtimedwait, Timeout::Timespec, 2},
                                 {SYS_semtimedop, Timeout::Timespec, 3},
                                 {SYS_io_getevents, Timeout::Timespec, 4},
                                 {SYS_io_pgetevents, Timeout::Timespec, 4, 5},
                                 {SYS_io_uring_enter, Timeout::Ring, 4, 4},
                                 {SYS_nanosleep, Timeout::Sleep, 0},
                                 {SYS_clock_nanosleep, Timeout::Sleep, 2},
                                 {SYS_read, Timeout::Receive},
                                 {SYS_readv, Timeout::Receive},
                                 {SYS_preadv2, Timeout::Receive},
                                 {SYS_splice, Timeout::Receive},
                                 {SYS_recvfrom, Timeout::Receive},
                                 {SYS_recvmsg, Timeout::Receive},
                                 {SYS_recvmmsg, Timeout::Receive},
                                 {SYS_accept, Timeout::Receive},
                                 {SYS_accept4, Timeout::Receive},
                                 {SYS_write, Timeout::Send},
                                 {SYS_writev, Timeout::Send},
                                 {SYS_pwritev2, Timeout::Send},
                                 {SYS_sendto, Timeout::Send},
                                 {SYS_sendmsg, Timeout::Send},
                                 {SYS_sendmmsg, Timeout::Send},
                                 {SYS_sendfile, Timeout::Send},
                                 {SYS_connect, Timeout::Send}};

static const Wait *findWait(const SystemCall &Call) {
  static constexpr Wait SpliceToSocket = {SYS_splice, Timeout::Send, 2};
  if (Call.Number == SYS_splice && socketOption(Call.Args[2], SO_TYPE))
    return &SpliceToSocket;
  for (const Wait &Each : Waits)
    if (Each.Number == Call.Number)
      return &Each;
  return nullptr;
}

/// These are IORING_ENTER_EXT_ARG, and IORING_ENTER_ABS_TIMER with
/// IORING_ENTER_EXT_ARG_REG.
constexpr long RingHasArgument = 0x08, RingHasOtherTimeout = 0x20 | 0x40;

static const RingArgument *findRingArgument(const SystemCall &Call) {
  return (Call.Args[3] & (RingHasArgument | RingHasOtherTimeout)) ==
                 RingHasArgument
             ? Call.pointer<RingArgument>(4)
             : nullptr;
}

bool os::isWait(const SystemCall &Call) { return findWait(Call); }

bool os::isInterruptible(const SystemCall &Call) {
  static constexpr uint16_t Restartable[] = {
      SYS_wait4, SYS_waitid, SYS_flock,        SYS_fcntl,          SYS_ioctl,
      SYS_open,  SYS_openat, SYS_mq_timedsend, SYS_mq_timedreceive};
  for (const uint16_t Number : Restartable)
    if (Number == Call.Number)
      return true;
  // The kernel restarts the other operations on a futex whatever the handler.
  const long Operation = Call.Args[1] & FUTEX_CMD_MASK & INT32_MAX;
  return Call.Number == SYS_futex
             ? Operation == FUTEX_WAIT || Operation == FUTEX_WAIT_BITSET
             : isWait(Call);
}

uintptr_t os::findSignalMask(const SystemCall &Call) {
  const uint8_t Index = findWait(Call)->MaskArg;
  if (Index == NoArg || !Call.Args[Index])
    return 0;
  // These point to a structure that starts with the mask's address.
  if (Index == 5 ||
      (Call.Number == SYS_io_uring_enter && Call.Args[3] & RingHasArgument))
    return peekOrZero(Call.Args[Index]);
  return Call.Args[Index];
}

static uint64_t toNanoseconds(const timespec *Time) {
  constexpr time_t Centuries = time_t(1) << 33;
  return Time && Time->tv_sec < Centuries
             ? Time->tv_sec * Second + Time->tv_nsec
             : NoTimeout;
}

/// Returns how long \p Call waits for a terminal before it reads nothing.
static uint64_t terminalTimeout(const SystemCall &Call) {
  if (Call.Number != SYS_read && Call.Number != SYS_readv)
    return NoTimeout;
  const TerminalWait Wanted = findTerminalWait(Call.Args[0]);
  return Wanted.Bytes ? NoTimeout : Wanted.Timeout;
}

bool os::isTimedRead(const SystemCall &Call) {
  return terminalTimeout(Call) != NoTimeout;
}

uint64_t os::timeoutOf(const SystemCall &Call) {
  const Wait &How = *findWait(Call);
  const long Argument = Call.Args[How.TimeoutArg];
  switch (How.Kind) {
  case Timeout::None:
  case Timeout::Updated:
    return NoTimeout;
  case Timeout::Milliseconds:
    return int(Argument) < 0 ? NoTimeout : int(Argument) * Millisecond;
  case Timeout::Timespec:
  case Timeout::Sleep:
    if ((Call.Number == SYS_futex &&
         (Call.Args[1] & FUTEX_CMD_MASK & INT32_MAX) != FUTEX_WAIT) ||
        (Call.Number == SYS_clock_nanosleep && Call.Args[1] & TIMER_ABSTIME))
      return NoTimeout;
    return toNanoseconds(Call.pointer<timespec>(How.TimeoutArg));
  case Timeout::Ring: {
    const RingArgument *Given = findRingArgument(Call);
    return toNanoseconds(Given ? Given->Time : nullptr);
  }
  case Timeout::Receive:
  case Timeout::Send: {
    timeval Option = {};
    socklen_t Size = sizeof(Option);
    sys(SYS_getsockopt, Argument, SOL_SOCKET,
        How.Kind == Timeout::Send ? SO_SNDTIMEO : SO_RCVTIMEO, &Option, &Size);
    const timespec Time = {Option.tv_sec, Option.tv_usec * long(Microsecond)};
    return Time.tv_sec || Time.tv_nsec ? toNanoseconds(&Time)
                                       : terminalTimeout(Call);
  }
  }
  __builtin_unreachable();
}

bool os::hasRelativeTimeout(const SystemCall &Call) {
  return timeoutOf(Call) != NoTimeout;
}

bool os::tellsWhatIsLeft(const SystemCall &Call) {
  const Wait *How = findWait(Call);
  return How && How->Kind == Timeout::Sleep && Call.Args[How->TimeoutArg + 1];
}

bool os::hasProgressToLose(const SystemCall &Call) {
  const Wait *How = findWait(Call);
  if (!How)
    return false;
  if (How->Kind == Timeout::Send || How->Kind == Timeout::Ring)
    return true;
  // The thread may wake, and free its arguments.
  SystemCall Copy = Call;
  timespec Time;
  if (long &Argument = Copy.Args[How->TimeoutArg];
      Argument &&
      (How->Kind == Timeout::Timespec || How->Kind == Timeout::Sleep))
    Argument = peek(Argument, Time) ? long(&Time) : 0;
  const uint64_t Length = timeoutOf(Copy);
  return Length != NoTimeout && Length > 10 * Millisecond;
}

void os::shortenInPlace(const SystemCall &Call, uint64_t Nanoseconds) {
  const Wait &How = *findWait(Call);
  auto *Time = Call.pointer<timespec>(How.TimeoutArg);
  if (How.Kind != Timeout::Updated || !Time)
    return;
  const long Unit = Call.Number == SYS_select ? Microsecond : 1;
  const timespec Given = {Time->tv_sec, Time->tv_nsec * Unit};
  const uint64_t Left = toNanoseconds(&Given);
  if (Left == NoTimeout)
    return;
  const timespec Rest = toTimespec(Left - min(Left, Nanoseconds) + Unit - 1);
  // The timeout may lie in read-only memory, which only the kernel can tell.
  if (!sys(SYS_clock_gettime, CLOCK_MONOTONIC, Time))
    *Time = {Rest.tv_sec, Rest.tv_nsec / Unit};
}

/// Reads the clock by which the timeout of \p Call runs.
static uint64_t now(const SystemCall &Call) {
  const clockid_t Clock =
      Call.Number == SYS_clock_nanosleep ? Call.Args[0] : CLOCK_REALTIME;
  return readClock(Clock == CLOCK_REALTIME ? CLOCK_MONOTONIC : Clock);
}

/// Repeats \p Call, and has \p Shorten put in it what is \p Left of its
/// timeout.
template <typename Function>
static Outcome repeatWithin(SystemCall Call, uint64_t Left, Function Shorten) {
  const uint64_t Deadline = now(Call) + min(Left, NoTimeout / 2);
  for (;; Left = Deadline - min(Deadline, now(Call))) {
    const timespec Time = toTimespec(Left);
    Shorten(Call, Time);
    if (const Outcome Done = repeatCall(Call);
        Done.IsFinal || Done.Result != -EINTR)
      return Done;
  }
}

static long toMilliseconds(const timespec &Time) {
  const uint64_t Rounded = min(toNanoseconds(&Time), INT32_MAX * Millisecond);
  return long((Rounded + Millisecond - 1) / Millisecond);
}

long os::awaitDescriptorFor(const SystemCall &Call, uint64_t Nanoseconds) {
  const Wait &How = *findWait(Call);
  pollfd Wanted = {int(Call.Args[How.TimeoutArg]),
                   short(How.Kind == Timeout::Send ? POLLOUT : POLLIN), 0};
  const long Result = repeatWithin({{long(&Wanted), 1}, SYS_poll}, Nanoseconds,
                                   [&](SystemCall &Poll, const timespec &Time) {
                                     Poll.Args[2] = Nanoseconds == NoTimeout
                                                        ? -1
                                                        : toMilliseconds(Time);
                                   })
                          .Result;
  if (Result == -EINTR)
    return Result;
  return Result ? 0 : -EAGAIN;
}

long os::awaitDescriptor(const SystemCall &Call, uint64_t Waited) {
  const uint64_t Whole = timeoutOf(Call);
  return awaitDescriptorFor(
      Call, Whole == NoTimeout ? Whole : Whole - min(Whole, Waited));
}

/// A descriptor's timeout cannot be shortened, so this waits for it in poll.
static Outcome finishOnDescriptor(const SystemCall &Call, uint64_t Waited) {
  const bool Connects = Call.Number == SYS_connect;
  const uint64_t Start = now(Call) - Waited, Whole = timeoutOf(Call);
  do {
    const long Error = awaitDescriptor(Call, Waited);
    // poll does not count what falls short of SO_RCVLOWAT.
    if (Error == -EAGAIN && (findWait(Call)->Kind == Timeout::Send ||
                             !bytesAvailable(Call.Args[0])))
      break;
    const Outcome Done =
        Error == -EINTR ? Outcome{Error, true} : repeatCall(Call);
    // A second connect that runs out of time says so in other words.
    if (Connects && Done.Result == -EALREADY)
      break;
    if (Done.IsFinal || Done.Result != -EINTR)
      return Done;
  } while ((Waited = now(Call) - Start) < Whole);
  return {Connects ? -EINPROGRESS : -EAGAIN, true};
}

/// Unlike poll, a read of a terminal honours SA_RESTART. So this waits in the
/// read itself, and gives up at the first stop after its time has run out.
static Outcome finishTimedRead(const SystemCall &Call, uint64_t Waited) {
  const uint64_t Start = now(Call) - Waited, Whole = timeoutOf(Call);
  while (now(Call) - Start < Whole || !awaitDescriptor(Call, Whole))
    if (const Outcome Done = repeatCall(Call); Done.IsFinal)
      return Done;
  return {0, true};
}

Outcome os::finishWait(const SystemCall &Call, uint64_t Waited) {
  if (isTimedRead(Call))
    return finishTimedRead(Call, Waited);
  const Wait &How = *findWait(Call);
  if (How.Kind == Timeout::Receive || How.Kind == Timeout::Send)
    return finishOnDescriptor(Call, Waited);
  uint64_t Left =
      tellsWhatIsLeft(Call)
          ? toNanoseconds(Call.pointer<timespec>(How.TimeoutArg + 1))
          : timeoutOf(Call);
  Left -= min(Left, Waited);

  RingArgument Ring = {};
  if (How.Kind == Timeout::Ring)
    Ring = *findRingArgument(Call);
  return repeatWithin(Call, Left, [&](SystemCall &Again, const timespec &Time) {
    Ring.Time = &Time;
    long &Argument = Again.Args[How.TimeoutArg];
    if (How.Kind == Timeout::Milliseconds)
      Argument = toMilliseconds(Time);
    else
      Argument = How.Kind == Timeout::Ring ? long(&Ring) : long(&Time);
  });
}
