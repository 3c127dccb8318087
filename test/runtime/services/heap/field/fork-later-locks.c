// A fork takes more locks after the allocator's prepare handler: those of later
// handlers, and libc's own, such as popen's. Here the holder of one uses the heap
// in every way before it lets go. Handlers on the far side of the system call
// wait for threads that allocate, too.
//
// RUN: %clang_plain -O1 -fno-builtin -shared -fPIC -DLIBRARY -Wl,-z,initfirst %s -o %t.so
// RUN: %clang_heap -O1 -fno-builtin -pthread %s %t.so -o %t
// RUN: %heap %t
// RUN: %if linked %{ %clang_heap -O1 -fno-builtin -static -DLIBRARY -DSTATIC -c %s -o %t.o %}
// RUN: %if linked %{ %clang_heap -O1 -fno-builtin -static -pthread %t.o %s -o %t \
// RUN:   -Wl,--wrap=__register_atfork && %t %}

#include "../Inputs/exercise.h"

#include <malloc.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>

extern void (*Prepare)(void), (*Parent)(void), (*Child)(void);

#ifdef LIBRARY

void (*Prepare)(void), (*Parent)(void), (*Child)(void);

static void prepare(void) { Prepare(); }
static void parent(void) { Parent(); }
static void child(void) { Child(); }

// Handlers that are registered before the allocator's run inside them.
#ifdef STATIC
// NOLINTBEGIN(readability-identifier-naming)
typedef void (*Handler)(void);
int __real___register_atfork(Handler, Handler, Handler, void *);

// Nothing starts before the allocator here, so this slips into its call.
int __wrap___register_atfork(Handler A, Handler B, Handler C, void *Module) {
  REQUIRE(__real___register_atfork(prepare, parent, child, NULL) == 0);
  return __real___register_atfork(A, B, C, Module);
}
// NOLINTEND(readability-identifier-naming)
#else
// The library gets ahead of the allocator with -z initfirst.
__attribute__((constructor)) static void registerHandlers(void) {
  REQUIRE(pthread_atfork(prepare, parent, child) == 0);
}
#endif

#else

enum { Count = 6000 };

static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t Held, Asked, Done;
static int HasUsedHeap[2];
static Object Before[Count], During[100];

static void await(sem_t *Event) {
  while (sem_wait(Event))
    REQUIRE(errno == EINTR);
}

static void *useHeap(void *Unused) {
  destroy(create(2 * MIB, 1));
  churn(1, 300);
  malloc_trim(0);
  return Unused;
}

static void *holdLock(void *Unused) {
  pthread_mutex_lock(&Lock);
  sem_post(&Held);
  await(&Asked);
  useHeap(NULL);
  for (int I = 0; I < 100; ++I) {
    During[I] = create(1 + 50 * I, I);
    REQUIRE(Before[I].Start = realloc(Before[I].Start, 2 * Before[I].Size));
  }
  pthread_mutex_unlock(&Lock);

  // The child exists now, and must not see any of this.
  await(&Asked);
  for (int I = 0; I < Count; ++I)
    destroy(Before[I]);
  useHeap(NULL);
  REQUIRE(write(HasUsedHeap[1], "", 1) == 1);
  return Unused;
}

static void takeLock(void) {
  sem_post(&Asked);
  pthread_mutex_lock(&Lock);
}

static int HasFreed[2];

static void awaitHolder(void) {
  pthread_mutex_unlock(&Lock);
  sem_post(&Asked);
  // The holder's requests for the heap must not interrupt this call.
  REQUIRE(poll(&(struct pollfd){HasUsedHeap[0], POLLIN, 0}, 1, -1) == 1);
  char Byte;
  REQUIRE(read(HasUsedHeap[0], &Byte, 1) == 1);
  REQUIRE(write(HasFreed[1], "", 1) == 1);
}

static void awaitNewThread(void) {
  char Byte;
  alarm(60);
  REQUIRE(read(HasFreed[0], &Byte, 1) == 1);
  pthread_mutex_unlock(&Lock);
  joinThread(startThread(useHeap, NULL));
}

static uint64_t changeMask(int How, uint64_t Signals) {
  uint64_t Old;
  REQUIRE(syscall(SYS_rt_sigprocmask, How, &Signals, &Old, 8) == 0);
  return Old;
}

static void forkOnce(uint64_t Blocked) {
  for (int I = 0; I < Count; ++I)
    Before[I] = create(200, 1 + I % 255);
  pthread_t Holder = startThread(holdLock, NULL);
  await(&Held);
  changeMask(SIG_SETMASK, Blocked);
  pid_t Process = fork();
  REQUIRE(changeMask(SIG_SETMASK, 0) == Blocked);
  for (int I = 0; I < 100; ++I)
    destroy(During[I]);
  if (Process == 0) {
    for (int I = 0; I < Count; ++I)
      destroy(Before[I]);
    _exit(0);
  }
  awaitSuccess(Process);
  joinThread(Holder);
}

static void tick(int Signal) { (void)Signal; }

int main(void) {
  alarm(60);
  Prepare = takeLock;
  Parent = awaitHolder;
  Child = awaitNewThread;
  sem_init(&Held, 0, 0);
  sem_init(&Asked, 0, 0);
  sem_init(&Done, 0, 0);
  REQUIRE(pipe(HasFreed) == 0 && pipe(HasUsedHeap) == 0);
  forkOnce(0);

  // Now the forking thread blocks even libc's own signals, and the waiting one
  // gets a signal every millisecond.
  struct sigaction Action = {.sa_handler = tick, .sa_flags = SA_RESTART};
  struct sigevent Event = {.sigev_notify = SIGEV_SIGNAL,
                           .sigev_signo = SIGUSR1};
  struct itimerspec Often = {{0, 1000000}, {0, 1000000}};
  timer_t Timer;
  REQUIRE(!sigaction(SIGUSR1, &Action, NULL));
  REQUIRE(!timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  REQUIRE(!timer_settime(Timer, 0, &Often, NULL));
  forkOnce(3ULL << 31 | 1ULL << (SIGUSR1 - 1));

  // This needs libc's signal to reach libc's handler in another thread.
  REQUIRE(!timer_delete(Timer));
  pthread_t Sleeper = startThread((void *(*)(void *))await, &Done);
  REQUIRE(setgid(getgid()) == 0);
  sem_post(&Done);
  joinThread(Sleeper);
}

#endif
