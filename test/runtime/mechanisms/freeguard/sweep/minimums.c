// A receive that waits for more once it has some data gets all of it: no call
// ends early because its thread has been stopped.
//
// RUN: %compile
// RUN: %sweep %t | FileCheck %s
// RUN: %backstop_clang -fsanitize=freeguard -fsanitize-freeguard-sweep -static \
// RUN:   -O1 -fno-builtin -pthread %s -o %t.static
// RUN: %run %t.static | FileCheck %s
// CHECK-NOT: went wrong
// CHECK:     EXITED WITH 0
//
// The control is an ordinary signal with SA_RESTART.
// RUN: %run %t signals | FileCheck %s --check-prefix=CONTROL
// CONTROL-DAG: SO_RCVLOWAT went wrong
// CONTROL-DAG: control went wrong
// CONTROL-DAG: credentials went wrong
// CONTROL-DAG: descriptor went wrong
// CONTROL-DAG: recvmmsg went wrong
// CONTROL-DAG: sendmmsg went wrong
// CONTROL-DAG: splice went wrong

#define _GNU_SOURCE
#include "../Inputs/sweep.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <termios.h>

static const char Text[] = "abcd";
enum { Length = sizeof(Text) - 1 };

static int Stops;

static void awaitStops(void) {
  const int Goal = __atomic_load_n(&Stops, __ATOMIC_RELAXED) + 4;
  while (__atomic_load_n(&Stops, __ATOMIC_RELAXED) < Goal)
    usleep(1000);
}

static void *trickle(void *Fd) {
  for (int I = 0; I < Length; ++I) {
    awaitStops();
    REQUIRE(write((int)(intptr_t)Fd, Text + I, 1) == 1);
  }
  return NULL;
}

static void startTrickle(int Fd) {
  pthread_detach(startThread(trickle, (void *)(intptr_t)Fd));
}

static void setOption(int Fd, int Name, int Value) {
  REQUIRE(setsockopt(Fd, SOL_SOCKET, Name, &Value, sizeof(Value)) == 0);
}

// Returns a socket to which the text trickles.
static int openTrickle(int Type) {
  int Pair[2];
  REQUIRE(socketpair(AF_UNIX, Type, 0, Pair) == 0);
  startTrickle(Pair[1]);
  return Pair[0];
}

// Makes a local pair in its place if the machine has no loopback device.
static void connectByTcp(int Pair[2]) {
  struct sockaddr_in Place = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
  socklen_t Size = sizeof(Place);
  const int Listener = socket(AF_INET, SOCK_STREAM, 0);
  Pair[1] = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(Listener, (void *)&Place, Size) || listen(Listener, 1) ||
      getsockname(Listener, (void *)&Place, &Size) ||
      connect(Pair[1], (void *)&Place, Size)) {
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, Pair) == 0);
    return;
  }
  setsockopt(Pair[1], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  Pair[0] = accept(Listener, NULL, NULL);
}

static int readsText(int Fd) {
  char Got[16];
  const struct iovec Parts[] = {{Got, 1}, {Got + 1, sizeof(Got) - 1}};
  return readv(Fd, Parts, 2) == Length && !memcmp(Got, Text, Length);
}

static int lowWaterMark(void) {
  const int Fd = openTrickle(SOCK_STREAM);
  setOption(Fd, SO_RCVLOWAT, Length);
  return readsText(Fd);
}

// TCP wakes a reader only once a whole minimum has come.
static int tcpMark(void) {
  int Pair[2];
  connectByTcp(Pair);
  setOption(Pair[0], SO_RCVLOWAT, Length);
  startTrickle(Pair[1]);
  return readsText(Pair[0]);
}

static int tcpMarkAndTimeout(void) {
  int Pair[2];
  connectByTcp(Pair);
  setOption(Pair[0], SO_RCVLOWAT, 2 * Length);
  setsockopt(Pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 100000},
             sizeof(struct timeval));
  return write(Pair[1], Text, Length) == Length && readsText(Pair[0]);
}

static int peek(void) {
  int Pair[2];
  char Got[Length];
  connectByTcp(Pair);
  if (getsockopt(Pair[0], IPPROTO_TCP, TCP_NODELAY, &(int){0},
                 &(socklen_t){sizeof(int)}))
    return 1;
  startTrickle(Pair[1]);
  return recv(Pair[0], Got, Length, MSG_PEEK | MSG_WAITALL) == Length &&
         readsText(Pair[0]);
}

// The machine may have no terminals.
static int readTerminal(int Timeout) {
  const int Master = posix_openpt(O_RDWR | O_NOCTTY);
  const int Fd = Master < 0 || unlockpt(Master)
                     ? -1
                     : ioctl(Master, TIOCGPTPEER, O_RDWR | O_NOCTTY);
  struct termios Settings;
  if (tcgetattr(Fd, &Settings))
    return 1;
  cfmakeraw(&Settings);
  Settings.c_cc[VMIN] = Length;
  Settings.c_cc[VTIME] = Timeout;
  REQUIRE(tcsetattr(Fd, TCSANOW, &Settings) == 0);
  startTrickle(Master);
  return readsText(Fd);
}
static int minimum(void) { return readTerminal(0); }
static int minimumAndTimeout(void) { return readTerminal(255); }

typedef union {
  struct cmsghdr First;
  char Room[128];
} Control;

// Returns how many of Size bytes come in one call, or -1 if its first control
// message is not of that Type. Zero stands for none.
static int receiveAll(int Fd, size_t Size, int Type, Control *Room) {
  char Got[Length];
  struct msghdr Message = {
      NULL, 0, &(struct iovec){Got, Size}, 1, Room, sizeof(*Room), 0};
  const int Count = recvmsg(Fd, &Message, MSG_WAITALL);
  return (Message.msg_controllen ? Room->First.cmsg_type : 0) == Type &&
                 !Message.msg_flags && Count >= 0 && !memcmp(Got, Text, Count)
             ? Count
             : -1;
}

static int control(void) {
  Control Room;
  return receiveAll(openTrickle(SOCK_STREAM), Length, 0, &Room) == Length;
}

static void openWithCredentials(int Pair[2]) {
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, Pair) == 0);
  setOption(Pair[0], SO_PASSCRED, 1);
}

static int receivesOwn(int Fd, int Count) {
  Control Room;
  return receiveAll(Fd, Length, SCM_CREDENTIALS, &Room) == Count &&
         ((struct ucred *)CMSG_DATA(&Room.First))->pid == getpid();
}

static int credentials(void) {
  int Pair[2];
  openWithCredentials(Pair);
  startTrickle(Pair[1]);
  return receivesOwn(Pair[0], Length);
}

static void *sendFromChild(void *Fd) {
  awaitStops();
  if (!fork())
    _exit(write((int)(intptr_t)Fd, "b", 1));
  return NULL;
}

// The call ends where another process takes over, and names the first.
static int twoSenders(void) {
  int Pair[2];
  openWithCredentials(Pair);
  REQUIRE(write(Pair[1], Text, 1) == 1);
  pthread_detach(startThread(sendFromChild, (void *)(intptr_t)Pair[1]));
  return receivesOwn(Pair[0], 1);
}

static void *sendDescriptor(void *Fd) {
  awaitStops();
  Control Sent = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  memset(CMSG_DATA(&Sent.First), 0, sizeof(int));
  const struct msghdr Message = {
      NULL, 0, &(struct iovec){"b", 1}, 1, &Sent, CMSG_SPACE(sizeof(int)), 0};
  REQUIRE(sendmsg((int)(intptr_t)Fd, &Message, 0) == 1);
  return NULL;
}

// A descriptor that comes after some data is not lost.
static int descriptor(void) {
  int Pair[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, Pair) == 0 &&
          write(Pair[1], "a", 1) == 1);
  pthread_detach(startThread(sendDescriptor, (void *)(intptr_t)Pair[1]));
  Control Room;
  return receiveAll(Pair[0], Length, SCM_RIGHTS, &Room) == 2;
}

static int receiveBytes(int Fd, char *Got) {
  struct iovec Parts[Length];
  struct mmsghdr Messages[Length];
  for (int I = 0; I < Length; ++I) {
    Parts[I] = (struct iovec){Got + I, 1};
    Messages[I].msg_hdr = (struct msghdr){.msg_iov = Parts + I, 1};
  }
  return recvmmsg(Fd, Messages, Length, 0, NULL);
}

static int receiveBatch(void) {
  const int Fd = openTrickle(SOCK_DGRAM);
  char Got[Length];
  return receiveBytes(Fd, Got) == Length && !memcmp(Got, Text, Length) &&
         recv(Fd, Got, 1, MSG_DONTWAIT) == -1 && errno == EAGAIN;
}

static void *closeLater(void *Fd) {
  awaitStops();
  close((int)(intptr_t)Fd);
  return NULL;
}

// To close a socket that has unread data gives its peer an error, which a batch
// leaves for the next call.
static int batchError(void) {
  int Pair[2];
  char Got[Length];
  REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, Pair) == 0 &&
          write(Pair[0], Text, 1) == 1 && write(Pair[1], Text, 1) == 1);
  pthread_detach(startThread(closeLater, (void *)(intptr_t)Pair[1]));
  return receiveBytes(Pair[0], Got) == 1 &&
         recv(Pair[0], Got, 1, MSG_DONTWAIT) == -1 && errno == ECONNRESET;
}

enum { MessageSize = 150 << 10 };

static void *drain(void *Fd) {
  static char Part[MessageSize];
  do
    awaitStops();
  while (read((int)(intptr_t)Fd, Part, sizeof(Part)) > 0);
  return NULL;
}

static int sendBatch(int Type) {
  static char Data[MessageSize];
  int Pair[2], IsWhole = 1;
  REQUIRE(socketpair(AF_UNIX, Type, 0, Pair) == 0);
  pthread_detach(startThread(drain, (void *)(intptr_t)Pair[0]));
  struct iovec Part = {Data, sizeof(Data)};
  struct mmsghdr Messages[Length];
  for (int I = 0; I < Length; ++I)
    Messages[I] = (struct mmsghdr){{.msg_iov = &Part, 1}, 0};
  IsWhole = sendmmsg(Pair[1], Messages, Length, 0) == Length;
  for (int I = 0; I < Length; ++I)
    IsWhole &= Messages[I].msg_len == sizeof(Data);
  return IsWhole;
}
static int sendDatagrams(void) { return sendBatch(SOCK_DGRAM); }
static int sendToStream(void) { return sendBatch(SOCK_STREAM); }

static int spliceWithTimeout(void) {
  const int Fd = openTrickle(SOCK_STREAM);
  int Pipe[2];
  setsockopt(Fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){100, 0},
             sizeof(struct timeval));
  return pipe(Pipe) == 0 && splice(Fd, NULL, Pipe[1], NULL, 1, 0) == 1;
}

static const struct Case {
  const char *Name;
  int (*Run)(void);
} Cases[] = {{"SO_RCVLOWAT", lowWaterMark},
             {"TCP", tcpMark},
             {"TCP with a timeout", tcpMarkAndTimeout},
             {"peek", peek},
             {"VMIN", minimum},
             {"VMIN and VTIME", minimumAndTimeout},
             {"control", control},
             {"credentials", credentials},
             {"two senders", twoSenders},
             {"an error", batchError},
             {"descriptor", descriptor},
             {"recvmmsg", receiveBatch},
             {"sendmmsg", sendDatagrams},
             {"stream", sendToStream},
             {"splice", spliceWithTimeout}};
enum { Count = sizeof(Cases) / sizeof(*Cases) };

static int Running = Count;

static void *run(void *Argument) {
  const struct Case *Own = Argument;
  if (!Own->Run())
    dprintf(STDOUT_FILENO, "%s went wrong\n", Own->Name);
  __atomic_fetch_sub(&Running, 1, __ATOMIC_RELAXED);
  for (;;)
    pause();
}

static void ignore(int Signal) { (void)Signal; }

int main(int Argc, char **Argv) {
  (void)Argv;
  signal(SIGUSR1, ignore);
  pthread_t Threads[Count];
  for (int I = 0; I < Count; ++I)
    Threads[I] = startThread(run, (void *)&Cases[I]);
  while (__atomic_load_n(&Running, __ATOMIC_RELAXED)) {
    usleep(2000);
    malloc_trim(0);
    for (int I = 0; Argc > 1 && I < Count; ++I)
      pthread_kill(Threads[I], SIGUSR1);
    __atomic_fetch_add(&Stops, 1, __ATOMIC_RELAXED);
  }
}
