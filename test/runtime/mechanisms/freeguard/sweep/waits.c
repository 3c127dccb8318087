// Threads that wait do not notice that they are stopped, time and again: no
// call fails with EINTR, ends early, transfers less or waits for ever.
//
// RUN: %compile
// RUN: %sweep:verbosity=2 %t | FileCheck %s
// RUN: %backstop_clang -fsanitize=shadowstack,freeguard -fsanitize-freeguard-sweep \
// RUN:   -static -O1 -fno-builtin -pthread %s -o %t.static
// RUN: %run BACKSTOP_OPTIONS=verbosity=2 %t.static | FileCheck %s
//
// Such a process cannot ask /proc which call a thread is in.
// RUN: %if can-become-nobody %{ %sweep:verbosity=2 %t nobody | FileCheck %s %}
//
// CHECK-COUNT-5: a sweep has read
// CHECK-NOT:     went wrong
// CHECK:         EXITED WITH 0
//
// The control is an ordinary signal with SA_RESTART.
// RUN: %run %t signals | FileCheck %s --check-prefix=CONTROL
// CONTROL-DAG: poll went wrong
// CONTROL-DAG: write went wrong

#define _GNU_SOURCE
#include "../Inputs/sweep.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <termios.h>
#include <time.h>

enum { Milliseconds = 150, Bytes = 1 << 20 };

static const struct timespec Span = {0, Milliseconds * 1000000L};
static char Data[Bytes];

static int pollNothing(void) { return poll(NULL, 0, Milliseconds) == 0; }
static int ppollNothing(void) { return ppoll(NULL, 0, &Span, NULL) == 0; }
static int nanosleepOnce(void) { return nanosleep(&Span, NULL) == 0; }
static int usleepOnce(void) { return usleep(Milliseconds * 1000) == 0; }

static int sleepWithRest(void) {
  struct timespec Time = Span;
  return nanosleep(&Time, &Time) == 0;
}

static int selectNothing(void) {
  return select(0, NULL, NULL, NULL,
                &(struct timeval){0, Milliseconds * 1000L}) == 0;
}

static int epollNothing(void) {
  struct epoll_event Event;
  return epoll_wait(epoll_create1(0), &Event, 1, Milliseconds) == 0;
}

// This is a tail call, whose first argument looks like the number of pause.
OPAQUE static long waitOn(long Fd, struct epoll_event *Event) {
  return syscall(SYS_epoll_wait, Fd, Event, 1, Milliseconds);
}

static int rawWait(void) {
  struct epoll_event Event;
  REQUIRE(dup2(epoll_create1(0), SYS_pause) == SYS_pause);
  return waitOn(SYS_pause, &Event) == 0;
}

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec * 1e3 + (double)Time.tv_nsec / 1e6;
}

// A stop may also come just as a call returns.
static int keepBusy(void) {
  static char Part[16 * KIB];
  int Pair[2], IsRight = 1;
  REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, Pair) == 0);
  const int Random = open("/dev/urandom", O_RDONLY);
  for (const double End = now() + Milliseconds; now() <= End;) {
    IsRight &= send(Pair[0], Part, 100, 0) == 100 &&
               recv(Pair[1], Part, sizeof(Part), MSG_WAITALL) == 100 &&
               read(Random, Part, sizeof(Part)) == sizeof(Part) &&
               getrandom(Part, sizeof(Part), 0) == sizeof(Part);
  }
  return IsRight;
}

static int semaphore(void) {
  sem_t Never;
  sem_init(&Never, 0, 0);
  struct timespec End;
  clock_gettime(CLOCK_REALTIME, &End);
  End.tv_sec += (End.tv_nsec + Span.tv_nsec) / 1000000000;
  End.tv_nsec = (End.tv_nsec + Span.tv_nsec) % 1000000000;
  return sem_timedwait(&Never, &End) == -1 && errno == ETIMEDOUT;
}

static int signalWait(void) {
  sigset_t Set;
  sigemptyset(&Set);
  sigaddset(&Set, SIGUSR2);
  return sigtimedwait(&Set, NULL, &Span) == -1 && errno == EAGAIN;
}

static int socketTimeout(void) {
  int Pair[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, Pair) == 0);
  // The kernel counts this in ticks, and may round down.
  const struct timeval Time = {0, (Milliseconds + 20) * 1000L};
  setsockopt(Pair[0], SOL_SOCKET, SO_RCVTIMEO, &Time, sizeof(Time));
  char Byte;
  return read(Pair[0], &Byte, 1) == -1 && errno == EAGAIN;
}

// Gives the second end a timeout in tenths of a second. The machine may have no
// terminals.
static int openTerminal(int Ends[2], int Timeout) {
  Ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
  Ends[1] = Ends[0] < 0 || unlockpt(Ends[0])
                ? -1
                : ioctl(Ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY);
  struct termios Settings;
  if (tcgetattr(Ends[1], &Settings))
    return 0;
  cfmakeraw(&Settings);
  Settings.c_cc[VMIN] = 0;
  Settings.c_cc[VTIME] = Timeout;
  REQUIRE(tcsetattr(Ends[1], TCSANOW, &Settings) == 0);
  return 1;
}

static int terminalTimeout(void) {
  int Ends[2];
  char Byte;
  return openTerminal(Ends, 2) ? read(Ends[1], &Byte, 1) == 0 : usleepOnce();
}

struct Typist {
  int Fd;
  pthread_t Reader;
};

static void *typeLate(void *Argument) {
  const struct Typist *Own = Argument;
  usleepOnce();
  pthread_kill(Own->Reader, SIGUSR1);
  usleepOnce();
  REQUIRE(write(Own->Fd, "x", 1) == 1);
  return NULL;
}

// A handler with SA_RESTART does not end the read.
static int readTyped(int End, int Timeout) {
  int Ends[2];
  if (!openTerminal(Ends, Timeout))
    return usleepOnce();
  struct Typist Other = {Ends[!End], pthread_self()};
  const pthread_t Thread = startThread(typeLate, &Other);
  char Byte;
  const ssize_t Count = read(Ends[End], &Byte, 1);
  joinThread(Thread);
  return Count == 1;
}
static int readTerminal(void) { return readTyped(1, 255); }
// The timeout does not apply to this end.
static int readMaster(void) { return readTyped(0, 1); }

// Nobody else reads, so waiting for room for more would never end.
static int sendShort(const int Ends[2], size_t Size) {
  const int File = memfd_create("data", 0);
  REQUIRE(write(File, Data, Size) == (ssize_t)Size);
  for (const double End = now() + Milliseconds; now() <= End;) {
    char Part[16 * KIB];
    ssize_t Left = sendfile(Ends[1], File, &(off_t){0}, Bytes);
    REQUIRE(Left > 0);
    while (Left > 0)
      Left -= read(Ends[0], Part, sizeof(Part));
  }
  return 1;
}

static int sendToPipe(void) {
  int Pipe[2];
  return pipe(Pipe) == 0 && sendShort(Pipe, Bytes);
}

static int sendSmallFile(void) {
  int Pair[2];
  return socketpair(AF_UNIX, SOCK_STREAM, 0, Pair) == 0 &&
         sendShort(Pair, 100000);
}

// Reads slowly enough for the writer to wait, and checks the order of the bytes.
static void *drain(void *Fd) {
  char Part[Bytes / 32];
  size_t Done = 0;
  for (ssize_t Count; (Count = read((int)(intptr_t)Fd, Part, sizeof(Part))) > 0;
       Done += Count) {
    REQUIRE(memcmp(Part, Data + Done, Count) == 0);
    usleep(Milliseconds * 1000 / 16);
  }
  return NULL;
}

static int writeAll(int IsVector) {
  int Pipe[2];
  REQUIRE(pipe(Pipe) == 0);
  const pthread_t Reader = startThread(drain, (void *)(intptr_t)Pipe[0]);
  const struct iovec Parts[] = {
      {Data, Bytes / 3}, {NULL, 0}, {Data + Bytes / 3, Bytes - Bytes / 3}};
  const ssize_t Count =
      IsVector ? writev(Pipe[1], Parts, 3) : write(Pipe[1], Data, Bytes);
  close(Pipe[1]);
  joinThread(Reader);
  return Count == Bytes;
}
static int writeOnce(void) { return writeAll(0); }
static int writevOnce(void) { return writeAll(1); }

static int sendLargeFile(void) {
  int Pair[2];
  const int File = memfd_create("data", 0);
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, Pair) == 0 &&
          pwrite(File, Data, Bytes, 0) == Bytes);
  const pthread_t Reader = startThread(drain, (void *)(intptr_t)Pair[0]);
  const ssize_t Count = sendfile(Pair[1], File, NULL, 2L * Bytes);
  close(Pair[1]);
  joinThread(Reader);
  return Count == Bytes;
}

static const struct Wait {
  const char *Name;
  int (*Run)(void);
} Waits[] = {{"poll", pollNothing},
             {"ppoll", ppollNothing},
             {"nanosleep", nanosleepOnce},
             {"usleep", usleepOnce},
             {"rest", sleepWithRest},
             {"select", selectNothing},
             {"epoll_wait", epollNothing},
             {"syscall", rawWait},
             {"busy", keepBusy},
             {"sem_timedwait", semaphore},
             {"sigtimedwait", signalWait},
             {"SO_RCVTIMEO", socketTimeout},
             {"VTIME", terminalTimeout},
             {"write", writeOnce},
             {"writev", writevOnce},
             {"terminal", readTerminal},
             {"master", readMaster},
             {"pipe", sendToPipe},
             {"small file", sendSmallFile},
             {"sendfile", sendLargeFile}};
enum { Count = sizeof(Waits) / sizeof(*Waits) };

static int Running = Count;

static void *run(void *Argument) {
  const struct Wait *Own = Argument;
  const double Start = now();
  if (!Own->Run() || now() - Start < Milliseconds)
    dprintf(STDOUT_FILENO, "%s went wrong\n", Own->Name);
  __atomic_fetch_sub(&Running, 1, __ATOMIC_RELAXED);
  return NULL;
}

static void ignore(int Signal) { (void)Signal; }

int main(int Argc, char **Argv) {
  const int Signals = Argc > 1 && strcmp(Argv[1], "signals") == 0;
  if (Argc > 1 && !Signals)
    REQUIRE(setuid(65534) == 0);
  signal(SIGUSR1, ignore);
  for (size_t I = 0; I < Bytes; ++I)
    Data[I] = (char)(I % 251);
  pthread_t Threads[Count];
  for (int I = 0; I < Count; ++I)
    Threads[I] = startThread(run, (void *)&Waits[I]);
  // A timeout that started again at each stop would never end.
  for (int Rounds = 0;
       __atomic_load_n(&Running, __ATOMIC_RELAXED) || Rounds < 5; ++Rounds) {
    malloc_trim(0);
    for (int I = 0; Signals && Rounds < 30 && I < Count; ++I)
      pthread_kill(Threads[I], SIGUSR1);
    usleep(3000);
  }
}
