// PROGRAM STEP... does to its address space and its stacks what the arguments
// say, and runs work.c on those stacks. It is either protected itself, or the
// plain host of a protected work.c. Numbers follow "=", and count MiB.

#define _GNU_SOURCE
#include "../../../mechanisms/shadowstack/Inputs/filter.h"
#include "../../../mechanisms/shadowstack/Inputs/shadow.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>

long workAtDepth(long KiB, void (*Then)(void));
long workInside(long KiB);
void workExercise(void);

enum { MiB = 1 << 20, SmallStack = 64 << 10, Fibres = 300 };

static long Number, Depth;
static void *volatile Kept;
static sem_t Arrived, Released;

static char *map(void *Address, size_t Size, int Flags) {
  char *Result =
      mmap(Address, Size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | Flags, -1, 0);
  REQUIRE(Result != MAP_FAILED && (!Address || Result == Address));
  return Result;
}

static void work(void) { REQUIRE(workAtDepth(Depth, NULL) == Depth); }

// The ways to get onto another stack. Each uses most of it.

static void *startWork(void *Argument) {
  work();
  return Argument;
}

static void onThread(size_t Size) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, Size);
  Depth = (long)Size / 1400;
  runThread(startWork, &Attributes);
}

static void prepare(ucontext_t *Fibre, char *Stack, size_t Size,
                    ucontext_t *Link, void (*Body)(void)) {
  REQUIRE(!getcontext(Fibre));
  Fibre->uc_stack = (stack_t){.ss_sp = Stack, .ss_size = Size};
  Fibre->uc_link = Link;
  makecontext(Fibre, Body, 0);
}

static void onContext(char *Stack, size_t Size) {
  ucontext_t Caller, Fibre;
  Depth = (long)Size / 1400;
  prepare(&Fibre, Stack, Size, &Caller, work);
  REQUIRE(!swapcontext(&Caller, &Fibre));
}

// No compiler or runtime can see this switch coming.
void callOn(char *Top, void (*Function)(void));
__asm__(".pushsection .text; callOn: push %rbp; mov %rsp, %rbp; mov %rdi, %rsp;"
        "call *%rsi; leave; ret; .popsection");

static void onSwitched(char *Stack, size_t Size) {
  Depth = (long)Size / 1400;
  callOn(Stack + Size, work);
}

static void workUnseen(void) { REQUIRE(workInside(Depth) == Depth); }

// Each stack is mapped just below one that has been used.
static void onNeighbours(size_t Size) {
  Depth = (long)Size / 1400;
  for (int I = 0; I < 3; ++I)
    callOn(map(NULL, Size, 0) + Size, workUnseen);
}

static void handle(int Signal) { work(); }

static void onSignalStack(size_t Size) {
  REQUIRE(!sigaltstack(&(stack_t){map(NULL, Size, 0), 0, Size}, NULL));
  struct sigaction Action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
  sigfillset(&Action.sa_mask);
  Depth = (long)Size / 1400;
  REQUIRE(!sigaction(SIGUSR1, &Action, NULL) && !raise(SIGUSR1));
}

static void notify(union sigval Unused) {
  work();
  sem_post(&Arrived);
}

// libc starts this thread itself.
static void onTimerThread(void) {
  // It puts the new stack far from any that has slots.
  map(NULL, 32L * MiB, 0);
  struct sigevent Event = {.sigev_notify = SIGEV_THREAD,
                           .sigev_notify_function = notify};
  timer_t Timer;
  Depth = 100;
  REQUIRE(!timer_create(CLOCK_MONOTONIC, &Event, &Timer) &&
          !timer_settime(Timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1},
                         NULL) &&
          !sem_wait(&Arrived));
}

// Frames that stay live while other steps run.

static ucontext_t Home, Suspended[Fibres], *Current;
static pthread_t Parked[1024];

static void yield(void) { swapcontext(Current, &Home); }

static void yieldAndWork(void) {
  REQUIRE(workAtDepth(10, yield) == 10 && workAtDepth(40, NULL) == 40);
}

static void park(void) {
  sem_post(&Arrived);
  sem_wait(&Released);
}

static void *parkAndWork(void *KiB) {
  REQUIRE(workAtDepth(10, park) == 10 &&
          workAtDepth((long)KiB, NULL) == (long)KiB);
  return NULL;
}

static void suspend(void) {
  for (int I = 0; I < Fibres; ++I) {
    prepare(Current = &Suspended[I], map(NULL, SmallStack, 0), SmallStack,
            &Home, yieldAndWork);
    // The others have yet to start.
    if (I % 2)
      swapcontext(&Home, Current);
  }
  REQUIRE(!pthread_create(Parked, NULL, parkAndWork, (void *)4000) &&
          !sem_wait(&Arrived));
}

static void resume(void) {
  for (int I = 0; I < Fibres; ++I)
    for (int Left = I % 2 ? 1 : 2; Left; --Left)
      swapcontext(&Home, Current = &Suspended[I]);
  REQUIRE(!sem_post(&Released) && !pthread_join(Parked[0], NULL));
}

static void unmapFibres(void) {
  char *Stacks = map(NULL, (size_t)Fibres * SmallStack, 0);
  for (size_t I = 0; I < Fibres; ++I)
    onContext(Stacks + I * SmallStack, SmallStack);
  const uintptr_t Slot = slotOf((uintptr_t)Stacks + 8L * MiB);
  REQUIRE(residentBelow(Slot) > 128);
  for (size_t I = 0; I < Fibres; ++I)
    munmap(Stacks + I * 7 % Fibres * SmallStack, SmallStack);
  REQUIRE(residentBelow(Slot) == 0);
}

// The slots of a stack come to adjoin those that a thread has kept.
static void *parkAndWorkUnseen(void *Argument) {
  REQUIRE(workAtDepth(10, park) == 10 && workInside(6000) == 6000);
  return Argument;
}

static void limitBesideThread(void) {
  const size_t Size = 15L * MiB;
  char *Stacks = map(NULL, 2 * Size, 0);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstack(&Attributes, Stacks + Size - 8L * MiB, 8L * MiB);
  REQUIRE(!pthread_create(Parked, &Attributes, parkAndWorkUnseen, NULL) &&
          !sem_wait(&Arrived) &&
          !setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
  Depth = 1;
  callOn(Stacks + 2 * Size, work);
  REQUIRE(!sem_post(&Released) && !pthread_join(Parked[0], NULL));
}

// The program has data where the slots of memory that it unmaps would be.
static void unmapOwnerOfData(void) {
  const size_t Size = 64L << 30;
  char *Owner = mmap(NULL, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(Owner != MAP_FAILED);
  volatile char *Data =
      map((void *)(slotOf((uintptr_t)Owner + Size / 2) & -4096UL), MiB,
          MAP_FIXED_NOREPLACE);
  *Data = 1;
  REQUIRE(!munmap(Owner, Size) && *Data == 1);
}

// What the program keeps of its limit.

static long limit(void) {
  struct rlimit Limit;
  REQUIRE(!getrlimit(RLIMIT_AS, &Limit));
  return (long)Limit.rlim_cur;
}

static void fillWithHeap(void) {
  long Count = 0;
  struct Block {
    struct Block *Older;
  } *Newest = NULL;
  for (struct Block *Next; (Next = malloc(SmallStack)); Newest = Next, ++Count)
    Next->Older = Newest;
  REQUIRE(Count * SmallStack >= limit() / 10 * 9);
  // With nothing left, a stack that the program has already still works.
  for (struct Block *Older; Newest; Newest = Older, --Count) {
    Older = Newest->Older;
    if (Count % 4000 == 1)
      onContext((char *)Newest, SmallStack);
    free(Newest);
  }
}

static void fillWithThreads(void) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, 8L * MiB);
  long Count = 0;
  int Error;
  while (!(Error = pthread_create(&Parked[Count], &Attributes, parkAndWork,
                                  (void *)100)))
    REQUIRE(++Count < 1024 && !sem_wait(&Arrived));
  // Less than one stack is left over, and the program itself takes some.
  REQUIRE(Error == EAGAIN && (Count + 2) * 8 * MiB >= limit() / 10 * 9);
  for (long I = 0; I < Count; ++I)
    sem_post(&Released);
  while (Count)
    pthread_join(Parked[--Count], NULL);
}

// As after chroot or setuid, /proc cannot be opened.
static void limitWithoutFiles(void) {
  struct rlimit Files;
  REQUIRE(!getrlimit(RLIMIT_NOFILE, &Files) &&
          !setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, Files.rlim_max}) &&
          !setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}) &&
          !setrlimit(RLIMIT_NOFILE, &Files));
}

static struct Filler {
  void *Start;
  size_t Size;
} Fillers[128];

static void useUpLimit(void) {
  struct Filler *Next = Fillers;
  for (size_t Size = 1L << 30; Size >= 4096; Size /= 2)
    while ((Next->Start = mmap(NULL, Size, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) !=
           MAP_FAILED)
      Next++->Size = Size;
}

static void *waitAndWork(void *Argument) {
  park();
  return startWork(Argument);
}

// A thread first runs work.c when a limit has been set and used up.
static void enterWhenFull(void) {
  struct rlimit Old;
  Depth = 10;
  REQUIRE(!getrlimit(RLIMIT_AS, &Old) &&
          !pthread_create(Parked, NULL, waitAndWork, NULL) &&
          !sem_wait(&Arrived) &&
          !setrlimit(RLIMIT_AS, &(struct rlimit){Number, Old.rlim_max}));
  useUpLimit();
  REQUIRE(!sem_post(&Released) && !pthread_join(Parked[0], NULL) &&
          !setrlimit(RLIMIT_AS, &Old));
}

// Threads that wait near the top of their stacks, until they are released.

static int Waiting;

static void *parkAndDescend(void *KiB) {
  REQUIRE(workAtDepth(10, park) == 10 && workInside((long)KiB) == (long)KiB);
  return NULL;
}

static void *parkAndSwitch(void *Unused) {
  park();
  Depth = 100;
  callOn(map(NULL, 64L * MiB, 0) + 32L * MiB, workUnseen);
  return NULL;
}

static void startWaiting(void *(*Routine)(void *), size_t Size) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, Size);
  REQUIRE(!pthread_create(&Parked[Waiting++], &Attributes, Routine,
                          (void *)(Size / 1400)) &&
          !sem_wait(&Arrived));
}

static void releaseWaiting(void) {
  for (int I = 0; I < Waiting; ++I)
    sem_post(&Released);
  while (Waiting)
    REQUIRE(!pthread_join(Parked[--Waiting], NULL));
  for (struct Filler *Each = Fillers; Each->Size; ++Each)
    munmap(Each->Start, Each->Size);
}

static void switchInHandler(int Signal) {
  Depth = 100;
  callOn(map(NULL, 64L * MiB, 0) + 32L * MiB, workUnseen);
}

static volatile sig_atomic_t SentFaults;

static void countFault(int Signal) { ++SentFaults; }

// A SIGSEGV that is sent while it is blocked stays pending.
static void *sendBlockedFault(void *Argument) {
  sigset_t Segv, Before, Now;
  sigemptyset(&Segv);
  sigaddset(&Segv, SIGSEGV);
  SentFaults = 0;
  REQUIRE(signal(SIGSEGV, countFault) != SIG_ERR && !raise(SIGSEGV) &&
          !SentFaults && !pthread_sigmask(SIG_UNBLOCK, &Segv, &Before) &&
          SentFaults == 1 && !pthread_sigmask(SIG_SETMASK, &Before, &Now));
  REQUIRE(sigismember(&Before, SIGSEGV) && !sigismember(&Now, SIGSEGV) &&
          sigismember(&Before, SIGSTKFLT) == sigismember(&Before, SIGUSR2) &&
          sigismember(&Now, SIGSTKFLT) == sigismember(&Now, SIGUSR2));
  signal(SIGSEGV, SIG_DFL);
  return Argument;
}

static void limitFromOutside(void) {
  const pid_t Target = getpid();
  int Status;
  if (!fork())
    _exit(prlimit(Target, RLIMIT_AS, &(struct rlimit){Number, Number}, NULL));
  REQUIRE(wait(&Status) > 0 && !Status);
}

// mlockall fills each mapping up to the first page that cannot be read. Trying
// that out could fill the machine.
static void requireLockable(void) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  uintptr_t Start, End;
  char Rights[5];
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  while (fscanf(Maps, "%lx-%lx %4s%*[^\n]", &Start, &End, Rights) == 3)
    if (Rights[1] == 'w' && End - Start > 256L * MiB)
      REQUIRE(syscall(SYS_madvise, Start, 256L * MiB,
                      22 /* MADV_POPULATE_READ */) == -1);
  fclose(Maps);
}

static void continueInChild(long Child) {
  int Status;
  if (Child && wait(&Status) > 0)
    _exit(WIFEXITED(Status) ? WEXITSTATUS(Status) : 128 + WTERMSIG(Status));
}

static void limitChildOfVfork(void) {
  int Status;
  // NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions)
  if (!vfork())
    _exit(setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
  // NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions)
  REQUIRE(wait(&Status) > 0 && !Status && statusField("VmSize:") > 1L << 35);
}

// A thread that gets no slots is gone when pthread_create fails, so the program
// may free its stack.
static void refuseThreads(void) {
  char *Stacks = map(NULL, 64L * MiB, 0);
  INSTALL_FILTER(SKIP_UNLESS(SYS_mmap, 3), LOAD(args[3]),
                 BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_GROWSDOWN, 0, 1),
                 DECIDE(SECCOMP_RET_ERRNO | ENOMEM), DECIDE(SECCOMP_RET_ALLOW));
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  for (long I = 0; I < 32; ++I) {
    pthread_attr_setstack(&Attributes, Stacks + I * MiB, MiB);
    REQUIRE(pthread_create(Parked, &Attributes, startWork, NULL) == EAGAIN &&
            !munmap(Stacks + I * MiB, MiB));
  }
}

// The fault that gives a stack its slots leaves the address of none on it.
static void leaveNoTrace(void) {
  uintptr_t *Stack = (uintptr_t *)map(NULL, 64L * MiB, 0);
  Depth = 0;
  callOn((char *)Stack + MiB, workUnseen);
  const uintptr_t Slots = slotOf((uintptr_t)Stack);
  for (size_t I = 0; I < MiB / sizeof(*Stack); ++I)
    REQUIRE(Stack[I] - Slots > MiB && Stack[I] != segmentBase());
}

// Every whole mirror holds these addresses.
static char *const Fixed = (char *)0x400000000000;

static void useFixed(char *Memory) {
  REQUIRE(Memory == Fixed);
  for (volatile char *At = Memory; At < Memory + MiB; At += 4096)
    REQUIRE(++*At == 1);
  onSwitched(Memory, MiB);
}

static int named(const char *Step, const char *Name) {
  size_t Length = strcspn(Step, "=");
  Number = Step[Length] ? strtol(Step + Length + 1, NULL, 10) * MiB : 0;
  return Length == strlen(Name) && !strncmp(Step, Name, Length);
}

static void take(const char *Step) {
  if (named(Step, "limit")) {
    REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
  } else if (named(Step, "prlimit")) {
    REQUIRE(
        !prlimit(getpid(), RLIMIT_AS, &(struct rlimit){Number, Number}, NULL));
  } else if (named(Step, "limit-without-files")) {
    limitWithoutFiles();
  } else if (named(Step, "enter-when-full")) {
    enterWhenFull();
  } else if (named(Step, "outside-limit")) {
    limitFromOutside();
  } else if (named(Step, "syscall-limit")) {
    REQUIRE(
        !syscall(SYS_setrlimit, RLIMIT_AS, &(struct rlimit){Number, Number}));
  } else if (named(Step, "syscall-prlimit")) {
    REQUIRE(!syscall(SYS_prlimit64, 0, RLIMIT_AS,
                     &(struct rlimit){Number, Number}, NULL));
  } else if (named(Step, "syscall-lock")) {
    REQUIRE(!syscall(SYS_mlockall, MCL_CURRENT));
  } else if (named(Step, "syscall-fixed")) {
    useFixed((char *)syscall(SYS_mmap, Fixed, (long)MiB, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                             -1L, 0L));
  } else if (named(Step, "lockable")) {
    requireLockable();
  } else if (named(Step, "stack-limit")) {
    REQUIRE(!setrlimit(RLIMIT_STACK, &(struct rlimit){Number, Number}));
  } else if (named(Step, "use-up")) {
    useUpLimit();
  } else if (named(Step, "waiting")) {
    startWaiting(parkAndDescend, Number);
  } else if (named(Step, "waiting-to-switch")) {
    startWaiting(parkAndSwitch, MiB);
  } else if (named(Step, "release")) {
    releaseWaiting();
  } else if (named(Step, "set-handler")) {
    struct sigaction Action = {.sa_handler = switchInHandler};
    REQUIRE(!sigfillset(&Action.sa_mask) && !sigaction(SIGUSR2, &Action, NULL));
  } else if (named(Step, "raise")) {
    REQUIRE(!raise(SIGUSR2));
  } else if (named(Step, "block-faults")) {
    sigset_t Mask;
    REQUIRE(!sigemptyset(&Mask) && !sigaddset(&Mask, SIGSEGV) &&
            !pthread_sigmask(SIG_BLOCK, &Mask, NULL));
  } else if (named(Step, "send-fault")) {
    sendBlockedFault(NULL);
    runThread(sendBlockedFault, NULL);
  } else if (named(Step, "fork")) {
    continueInChild(fork());
  } else if (named(Step, "clone")) {
    continueInChild(syscall(SYS_clone, SIGCHLD, 0L));
  } else if (named(Step, "vfork-limit")) {
    limitChildOfVfork();
  } else if (named(Step, "refused-threads")) {
    refuseThreads();
  } else if (named(Step, "traceless")) {
    leaveNoTrace();
  } else if (named(Step, "spawn")) {
    REQUIRE(!system("true")); // NOLINT(bugprone-command-processor)
  } else if (named(Step, "block")) {
    sigset_t Mask;
    REQUIRE(!sigfillset(&Mask) && !pthread_sigmask(SIG_BLOCK, &Mask, NULL));
    REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &Mask) &&
            sigismember(&Mask, SIGSEGV));
  } else if (named(Step, "no-files")) {
    INSTALL_FILTER(SKIP_UNLESS(SYS_open, 1), DECIDE(SECCOMP_RET_ERRNO | ENOENT),
                   DECIDE(SECCOMP_RET_ALLOW));
  } else if (named(Step, "data")) {
    map(NULL, Number, 0);
  } else if (named(Step, "fill-heap")) {
    fillWithHeap();
  } else if (named(Step, "fill-threads")) {
    fillWithThreads();
  } else if (named(Step, "main")) {
    Depth = Number / 1400;
    work();
  } else if (named(Step, "thread")) {
    onThread(Number);
  } else if (named(Step, "context")) {
    onContext(map(NULL, Number, 0), Number);
  } else if (named(Step, "allocated")) {
    for (size_t Size = SmallStack; Size <= Number; Size *= 4) {
      char *Stack = malloc(Size);
      onSwitched(Stack, Size);
      free(Stack);
    }
  } else if (named(Step, "churn")) {
    // Stacks of that size in all come and go, between objects that stay.
    for (long I = 0; I < Number / SmallStack; ++I) {
      char *Stack = malloc(SmallStack);
      REQUIRE(Stack && (I % 128 || (Kept = malloc(SmallStack))));
      Depth = 2;
      callOn(Stack + SmallStack, work);
      free(Stack);
    }
  } else if (named(Step, "switched")) {
    onSwitched(map(NULL, Number, 0), Number);
  } else if (named(Step, "regrown")) {
    // A larger stack takes the place of a small one.
    char *Stack = map(NULL, Number, 0);
    munmap(Stack, Number - SmallStack);
    onSwitched(Stack + Number - SmallStack, SmallStack);
    onSwitched(map(Stack, Number, MAP_FIXED), Number);
  } else if (named(Step, "neighbours")) {
    onNeighbours(Number);
  } else if (named(Step, "limit-beside-thread")) {
    limitBesideThread();
  } else if (named(Step, "unmapped-owner")) {
    unmapOwnerOfData();
  } else if (named(Step, "signal")) {
    onSignalStack(Number);
  } else if (named(Step, "timer")) {
    onTimerThread();
  } else if (named(Step, "suspend")) {
    suspend();
  } else if (named(Step, "resume")) {
    resume();
  } else if (named(Step, "unmapped")) {
    unmapFibres();
  } else if (named(Step, "fixed")) {
    useFixed(map(Fixed, MiB, MAP_FIXED_NOREPLACE));
  } else if (named(Step, "hinted")) {
    useFixed(map(Fixed, MiB, 0));
  } else if (named(Step, "moved")) {
    // Moving over the whole mirror's slots would succeed too, and take them.
    useFixed(mremap(map(NULL, MiB, 0), MiB, MiB, MREMAP_MAYMOVE | MREMAP_FIXED,
                    Fixed));
    REQUIRE(statusField("VmSize:") < 1L << 20);
  } else if (named(Step, "attached")) {
    int Id = shmget(IPC_PRIVATE, MiB, 0600);
    char *Memory = shmat(Id, Fixed, 0);
    shmctl(Id, IPC_RMID, NULL);
    useFixed(Memory);
  } else if (named(Step, "lock")) {
    REQUIRE(!mlockall(MCL_CURRENT | MCL_FUTURE));
  } else if (named(Step, "size")) {
    REQUIRE(statusField("VmSize:") <= Number / 1024);
  } else {
    REQUIRE(!"a known step");
  }
}

int main(int Argc, char **Argv) {
  sem_init(&Arrived, 0, 0);
  sem_init(&Released, 0, 0);
  for (int I = 1; I < Argc; ++I)
    take(Argv[I]);
  workExercise();
  return 0;
}
