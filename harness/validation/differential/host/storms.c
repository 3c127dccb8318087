// Interrupts generated functions with signals.
//
// A storm lasts for a number of signals, not for a time, and a thread asks for
// each signal itself. So a busy machine makes a storm neither weaker nor more
// costly, and handlers cannot pile up.

#include "internal.h"

#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// Linux's SS_AUTODISARM is missing from glibc's headers.
static const int AutoDisarmFlag = (int)(1U << 31);
static const Word TrapFlag = 0x100;
// This signal is blocked around a suspension, but not during it.
static const int MarkerSignal = SIGWINCH;
static const int MaxBackgroundSignals = 300;

static struct Storm Plan;
static struct Job Workers[MaxThreads];
static pthread_barrier_t Barrier;
static atomic_int BackgroundSignals;

static _Thread_local struct {
  int Index;
  unsigned Seed;
  timer_t Timers[2];
  unsigned Turns[2];
  volatile sig_atomic_t Handled[2];
  volatile sig_atomic_t Sent;
  volatile sig_atomic_t InBackgroundHandler;
  // The handler that counts this down to zero jumps to Escape.
  volatile sig_atomic_t UntilEscape;
  sigjmp_buf Escape;
} Self;

static int levelCount(void) { return Plan.Levels[1].Source ? 2 : 1; }

static int signalOf(int Level) {
  if (Plan.Levels[Level].Source == SingleStep)
    return SIGTRAP;
  return Level ? SIGUSR1 : SIGALRM;
}

static int levelOf(int Signal) { return Signal != signalOf(0); }

static int randomBelow(int Bound) {
  Self.Seed = Self.Seed * 1664525 + 1013904223;
  return (Self.Seed >> 8) % Bound;
}

static int wantsSignals(void) {
  return Self.Handled[0] + Self.Handled[1] + Self.Sent < Plan.Signals;
}

void changeMask(int How, int Signal) {
  sigset_t Set;
  sigemptyset(&Set);
  sigaddset(&Set, Signal);
  REQUIRE(pthread_sigmask(How, &Set, NULL) == 0);
}

static void armTimer(int Level) {
  struct itimerspec Once = {.it_value.tv_nsec = 4000 + randomBelow(12000)};
  REQUIRE(timer_settime(Self.Timers[Level], 0, &Once, NULL) == 0);
}

static void suspendForSignal(int Level) {
  sigset_t Usual;
  pthread_sigmask(SIG_BLOCK, NULL, &Usual);
  changeMask(SIG_BLOCK, signalOf(Level));
  changeMask(SIG_BLOCK, MarkerSignal);
  raise(signalOf(Level));
  REQUIRE((randomBelow(2) ? sigsuspend(&Usual)
                          : ppoll(NULL, 0, NULL, &Usual)) == -1);
  pthread_sigmask(SIG_SETMASK, &Usual, NULL);
}

// Does the level's work, and has the level's signal interrupt it.
static void workUnderSignal(int Level) {
  const struct StormLevel *Wanted = &Plan.Levels[Level];
  int Work =
      Wanted->Work[(Self.Index + Self.Turns[Level]++) % Wanted->WorkCount];
  Word Input = randomBelow(InputCount);
  int Before = Self.Handled[Level];
  switch (Wanted->Source) {
  case ThreadTimer:
    armTimer(Level);
    do
      runChecked(Work, Input);
    while (Self.Handled[Level] == Before);
    break;
  case SingleStep:
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TrapFlag);
    runChecked(Work, Input);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TrapFlag);
    REQUIRE(Self.Handled[Level] != Before);
    break;
  case OtherThread:
    // To wait for an answer would be to spin while the other thread has no CPU.
    pthread_kill(Workers[(Self.Index + 1) % (Plan.Threads + 1)].Thread,
                 signalOf(Level));
    ++Self.Sent;
    runChecked(Work, Input);
    break;
  case Suspension:
    suspendForSignal(Level);
    REQUIRE(Self.Handled[Level] != Before);
    runChecked(Work, Input);
    break;
  default:
    fail("a source that a thread can ask for");
  }
}

static void setProcessTimer(int Microseconds) {
  struct timeval Period = {.tv_usec = Microseconds};
  setitimer(ITIMER_REAL, &(struct itimerval){Period, Period}, NULL);
}

Word enterHandler(int Signal, const void *Info) {
  int Level = levelOf(Signal);
  REQUIRE(Signal == signalOf(Level));
  REQUIRE(!Info || ((const siginfo_t *)Info)->si_signo == Signal);
  if (Plan.Levels[Level].Source == Suspension) {
    sigset_t Mask;
    pthread_sigmask(SIG_BLOCK, NULL, &Mask);
    REQUIRE(!sigismember(&Mask, MarkerSignal));
  }
  Self.InBackgroundHandler = Plan.Levels[Level].Source == ProcessTimer;
  return Self.Handled[Level]++ % InputCount;
}

void *leaveHandler(int Signal) {
  if (Self.InBackgroundHandler) {
    if (++BackgroundSignals >= MaxBackgroundSignals)
      setProcessTimer(0);
    Self.InBackgroundHandler = 0;
  } else if (levelOf(Signal) + 1 < levelCount()) {
    if (wantsSignals())
      workUnderSignal(1);
  } else if (countDown(&Self.UntilEscape)) {
    return Self.Escape;
  }
  return NULL;
}

static int hasSingleSteps(void) {
  return Plan.Levels[0].Source == SingleStep ||
         Plan.Levels[1].Source == SingleStep;
}

static void workThroughStorm(void) {
  Self.Handled[0] = Self.Handled[1] = Self.Sent = 0;
  for (int Level = 0; Level < levelCount(); ++Level) {
    struct sigevent Event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signalOf(Level),
                             ._sigev_un._tid = gettid()};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &Event, &Self.Timers[Level]) == 0);
    if (Plan.Escapes || hasSingleSteps())
      for (int Index = 0; Index < Plan.Levels[Level].WorkCount; ++Index)
        warmUp(Plan.Levels[Level].Work[Index]);
  }
  pthread_barrier_wait(&Barrier);
  if (Plan.Escapes)
    (void)sigsetjmp(Self.Escape, 1);
  while (wantsSignals()) {
    if (Plan.Escapes)
      Self.UntilEscape = 1 + randomBelow(hasSingleSteps() ? 200 : 2);
    workUnderSignal(0);
  }
  Self.UntilEscape = 0;
  pthread_barrier_wait(&Barrier);
  // Another thread's signal may still be pending, and would need the timers.
  changeMask(SIG_BLOCK, SIGALRM);
  for (int Level = 0; Level < levelCount(); ++Level)
    timer_delete(Self.Timers[Level]);
}

static void workWithSignalStack(void *Memory) {
  REQUIRE(Memory && Memory != MAP_FAILED);
  stack_t Stack = {.ss_sp = Memory,
                   .ss_flags = Plan.AutoDisarm ? AutoDisarmFlag : 0,
                   .ss_size = Plan.StackSize};
  REQUIRE(sigaltstack(&Stack, NULL) == 0);
  workThroughStorm();
  REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &Stack) == 0);
  REQUIRE(Stack.ss_sp == Memory);
}

static void runWorker(struct Job *Job) {
  Self.Seed = Self.Index = Job->Index;
  if (Plan.Stack == NoStack) {
    workThroughStorm();
  } else if (Plan.Stack == HeapStack) {
    void *Memory = malloc(Plan.StackSize);
    workWithSignalStack(Memory);
    free(Memory);
  } else if (Plan.Stack == MappedStack) {
    void *Memory = mmap(NULL, Plan.StackSize, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    workWithSignalStack(Memory);
    munmap(Memory, Plan.StackSize);
  } else {
    char Memory[Plan.StackSize];
    workWithSignalStack(Memory);
  }
}

static void installHandlers(void) {
  for (int Level = 0; Level < levelCount(); ++Level) {
    const struct StormLevel *Wanted = &Plan.Levels[Level];
    struct sigaction Action = {
        .sa_handler = (void (*)(int))HostServices.Functions[Wanted->Handler],
        .sa_flags = SA_RESTART | (Wanted->TakesInfo ? SA_SIGINFO : 0) |
                    (Wanted->OnStack ? SA_ONSTACK : 0) |
                    (Wanted->NoDefer ? SA_NODEFER : 0)};
    REQUIRE(sigaction(signalOf(Level), &Action, NULL) == 0);
  }
}

static void removeHandlers(void) {
  // Ignoring a signal discards it if it is pending.
  for (int Level = 0; Level < levelCount(); ++Level)
    REQUIRE(signal(signalOf(Level), SIG_IGN) != SIG_ERR);
  changeMask(SIG_UNBLOCK, SIGALRM);
}

void runStorm(const struct Storm *Wanted) {
  Plan = *Wanted;
  installHandlers();
  pthread_barrier_init(&Barrier, NULL, Plan.Threads + 1);
  Workers[0].Thread = pthread_self();
  for (int Index = 1; Index <= Plan.Threads; ++Index) {
    Workers[Index] = (struct Job){.Run = runWorker, .Index = Index};
    startJob(&Workers[Index], Plan.Start);
  }
  runWorker(&Workers[0]);
  for (int Index = 1; Index <= Plan.Threads; ++Index)
    REQUIRE(pthread_join(Workers[Index].Thread, NULL) == 0);
  pthread_barrier_destroy(&Barrier);
  removeHandlers();
  dprintf(STDOUT_FILENO, "a storm has ended\n");
}

void startBackgroundStorm(const struct StormLevel *Level) {
  Plan = (struct Storm){.Levels = {*Level}};
  BackgroundSignals = 0;
  installHandlers();
  changeMask(SIG_BLOCK, SIGALRM);
  setProcessTimer(30);
}

void stopBackgroundStorm(void) {
  setProcessTimer(0);
  removeHandlers();
}

int inBackgroundHandler(void) { return Self.InBackgroundHandler; }
