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
#include "os/Threads.h"
#include "os/linux/Syscall.h"

#include <sys/socket.h>
#include <sys/uio.h>

using namespace backstop;
using namespace backstop::os;

namespace {
enum class Timeout : uint8_t {
  /// The call has none, or an absolute one, or the kernel updates it.
  None,
  Milliseconds,
  Timespec,
  /// Like Timespec, but the next argument may point to what is left.
  Sleep,
  /// The argument points to a RingArgument.
  Ring,
  // These are options of the socket.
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
                                 {SYS_select},
                                 {SYS_msgrcv},
                                 {SYS_msgsnd},
                                 {SYS_semop},
                                 {SYS_rt_sigsuspend, Timeout::None, 0, 0},
                                 {SYS_ppoll, Timeout::None, 0, 3},
                                 {SYS_pselect6, Timeout::None, 0, 5},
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
                                 {SYS_recvfrom, Timeout::Receive},
                                 {SYS_recvmsg, Timeout::Receive},
                                 {SYS_recvmmsg, Timeout::Receive},
                                 {SYS_accept, Timeout::Receive},
                                 {SYS_accept4, Timeout::Receive},
                                 {SYS_write, Timeout::Send},
                                 {SYS_writev, Timeout::Send},
                                 {SYS_sendto, Timeout::Send},
                                 {SYS_sendmsg, Timeout::Send},
                                 {SYS_sendmmsg, Timeout::Send},
                                 {SYS_sendfile, Timeout::Send},
                                 {SYS_connect, Timeout::Send}};

static const Wait *findWait(const SystemCall &Call) {
  for (const Wait &Each : Waits)
    if (Each.Number == Call.Number)
      return &Each;
  return nullptr;
}

template <typename T> static T *asPointer(long Argument) {
  return reinterpret_cast<T *>(Argument);
}

/// These are IORING_ENTER_EXT_ARG, and IORING_ENTER_ABS_TIMER with
/// IORING_ENTER_EXT_ARG_REG.
constexpr long RingHasArgument = 0x08, RingHasOtherTimeout = 0x20 | 0x40;

static const RingArgument *findRingArgument(const SystemCall &Call) {
  return (Call.Args[3] & (RingHasArgument | RingHasOtherTimeout)) ==
                 RingHasArgument
             ? asPointer<RingArgument>(Call.Args[4])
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

bool os::swapsSignalMask(const SystemCall &Call) {
  const uint8_t Index = findWait(Call)->MaskArg;
  if (Index == NoArg || !Call.Args[Index])
    return false;
  // These point to a structure that starts with the mask's address.
  if (Index == 5 ||
      (Call.Number == SYS_io_uring_enter && findRingArgument(Call)))
    return *asPointer<uintptr_t>(Call.Args[Index]);
  return true;
}

static uint64_t toNanoseconds(const timespec *Time) {
  constexpr time_t Centuries = time_t(1) << 33;
  return Time && Time->tv_sec < Centuries
             ? Time->tv_sec * Second + Time->tv_nsec
             : NoTimeout;
}

/// Returns the relative timeout of \p Call, or NoTimeout.
static uint64_t timeoutOf(const SystemCall &Call) {
  const Wait &How = *findWait(Call);
  const long Argument = Call.Args[How.TimeoutArg];
  switch (How.Kind) {
  case Timeout::None:
    return NoTimeout;
  case Timeout::Milliseconds:
    return int(Argument) < 0 ? NoTimeout : int(Argument) * Millisecond;
  case Timeout::Timespec:
  case Timeout::Sleep:
    if ((Call.Number == SYS_futex &&
         (Call.Args[1] & FUTEX_CMD_MASK & INT32_MAX) != FUTEX_WAIT) ||
        (Call.Number == SYS_clock_nanosleep && Call.Args[1] & TIMER_ABSTIME))
      return NoTimeout;
    return toNanoseconds(asPointer<timespec>(Argument));
  case Timeout::Ring: {
    const RingArgument *Given = findRingArgument(Call);
    return toNanoseconds(Given ? Given->Time : nullptr);
  }
  case Timeout::Receive:
  case Timeout::Send: {
    timeval Option = {};
    socklen_t Size = sizeof(Option);
    sys(SYS_getsockopt, Call.Args[0], SOL_SOCKET,
        How.Kind == Timeout::Send ? SO_SNDTIMEO : SO_RCVTIMEO, &Option, &Size);
    const timespec Time = {Option.tv_sec, Option.tv_usec * long(Microsecond)};
    return Time.tv_sec || Time.tv_nsec ? toNanoseconds(&Time) : NoTimeout;
  }
  }
  __builtin_unreachable();
}

bool os::hasRelativeTimeout(const SystemCall &Call) {
  return timeoutOf(Call) != NoTimeout;
}

static uint64_t readClock(const SystemCall &Call) {
  const clockid_t Clock =
      Call.Number == SYS_clock_nanosleep ? Call.Args[0] : CLOCK_REALTIME;
  timespec Now = {};
  sys(SYS_clock_gettime, Clock == CLOCK_REALTIME ? CLOCK_MONOTONIC : Clock,
      &Now);
  return toNanoseconds(&Now);
}

long os::finishWait(const SystemCall &Call, uint64_t Waited) {
  const Wait &How = *findWait(Call);
  uint64_t Left = timeoutOf(Call);
  if (const long Rest = Call.Args[How.TimeoutArg + 1];
      How.Kind == Timeout::Sleep && Rest)
    Left = toNanoseconds(asPointer<timespec>(Rest));
  else
    Left -= min(Left, Waited);
  const uint64_t Deadline = readClock(Call) + min(Left, NoTimeout / 2);

  SystemCall Again = Call;
  long &Argument = Again.Args[How.TimeoutArg];
  for (;; Left = Deadline - min(Deadline, readClock(Call))) {
    const timespec Time = toTimespec(Left);
    RingArgument Ring;
    if (How.Kind == Timeout::Milliseconds) {
      Argument = long((Left + Millisecond - 1) / Millisecond);
    } else if (How.Kind == Timeout::Ring) {
      Ring = *findRingArgument(Call);
      Ring.Time = &Time;
      Argument = long(&Ring);
    } else if (How.Kind < Timeout::Receive) {
      Argument = long(&Time);
    }
    const Outcome Done = repeatCall(Again);
    if (Done.IsFinal || Done.Result != -EINTR) {
      // A second connect says so in other words.
      if (Call.Number == SYS_connect && Done.Result == -EALREADY)
        return -EINPROGRESS;
      return Done.Result > 0 && !Done.IsFinal
                 ? finishTransfer(Call, Done.Result)
                 : Done.Result;
    }
    // A socket's timeout cannot be shortened, but need not start for ever anew.
    if (How.Kind >= Timeout::Receive && readClock(Call) >= Deadline)
      return Call.Number == SYS_connect ? -EINPROGRESS : -EAGAIN;
  }
}

/// Returns the bytes that follow the first \p Done in the buffer that holds the
/// next one. They are none unless \p Call waits for all of its buffers.
static iovec nextPiece(const SystemCall &Call, size_t Done) {
  auto WaitsForAll = [](long Flags) {
    return (Flags & (MSG_WAITALL | MSG_PEEK | MSG_TRUNC)) == MSG_WAITALL;
  };
  const iovec Only = {asPointer<char>(Call.Args[1]), size_t(Call.Args[2])};
  const iovec *Pieces = &Only;
  size_t Count = 1;
  if (Call.Number == SYS_writev) {
    Pieces = asPointer<iovec>(Call.Args[1]);
    Count = int(Call.Args[2]);
  } else if (Call.Number == SYS_sendmsg ||
             (Call.Number == SYS_recvmsg && WaitsForAll(Call.Args[2]))) {
    const msghdr &Message = *asPointer<msghdr>(Call.Args[1]);
    Pieces = Message.msg_iov;
    // A receive ends where the control messages change.
    Count = Call.Number == SYS_recvmsg && Message.msg_control
                ? 0
                : Message.msg_iovlen;
  } else if (Call.Number != SYS_write && Call.Number != SYS_sendto &&
             !(Call.Number == SYS_recvfrom && WaitsForAll(Call.Args[3]))) {
    return {};
  }
  for (size_t I = 0; I < Count; Done -= Pieces[I++].iov_len)
    if (Done < Pieces[I].iov_len)
      return {static_cast<char *>(Pieces[I].iov_base) + Done,
              Pieces[I].iov_len - Done};
  return {};
}

bool os::isShortTransfer(const SystemCall &Call, size_t Done) {
  return nextPiece(Call, Done).iov_len;
}

long os::finishTransfer(const SystemCall &Call, size_t Done) {
  SystemCall Again = Call;
  for (iovec Piece; (Piece = nextPiece(Call, Done)).iov_len;) {
    msghdr Message = {};
    if (Call.Number == SYS_writev) {
      Again.Args[1] = long(&Piece);
      Again.Args[2] = 1;
    } else if (Call.Number == SYS_sendmsg || Call.Number == SYS_recvmsg) {
      Message.msg_iov = &Piece;
      Message.msg_iovlen = 1;
      Again.Args[1] = long(&Message);
    } else {
      Again.Args[1] = long(Piece.iov_base);
      Again.Args[2] = long(Piece.iov_len);
    }
    const Outcome Part = repeatCall(Again);
    Done += max(Part.Result, 0L);
    // A wait without progress has a timeout, which must not start again.
    if (Part.Result <= 0 ||
        (Part.IsFinal && size_t(Part.Result) < Piece.iov_len))
      break;
  }
  return long(Done);
}
