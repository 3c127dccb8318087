// What the program does to its signals and its process.

STEP("block") {
  sigset_t Mask;
  REQUIRE(!sigfillset(&Mask) && !pthread_sigmask(SIG_BLOCK, &Mask, NULL));
  REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &Mask) && sigismember(&Mask, SIGSEGV));
}

STEP("block-faults") {
  sigset_t Mask;
  REQUIRE(!sigemptyset(&Mask) && !sigaddset(&Mask, SIGSEGV) &&
          !pthread_sigmask(SIG_BLOCK, &Mask, NULL));
}

static void switchInHandler(int Signal) {
  Depth = 100;
  callOn(map(NULL, 64L * MiB, 0) + 32L * MiB, workUnseen);
}

STEP("set-handler") {
  struct sigaction Action = {.sa_handler = switchInHandler};
  REQUIRE(!sigfillset(&Action.sa_mask) && !sigaction(SIGUSR2, &Action, NULL));
}

STEP("raise") { REQUIRE(!raise(SIGUSR2)); }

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

STEP("send-fault") {
  sendBlockedFault(NULL);
  runThread(sendBlockedFault, NULL);
}

static void continueInChild(long Child) {
  int Status;
  if (Child && wait(&Status) > 0)
    _exit(WIFEXITED(Status) ? WEXITSTATUS(Status) : 128 + WTERMSIG(Status));
}

STEP("fork") { continueInChild(fork()); }

STEP("clone") { continueInChild(syscall(SYS_clone, SIGCHLD, 0L)); }

STEP("spawn") {
  REQUIRE(!system("true")); // NOLINT(bugprone-command-processor)
}

STEP("no-files") {
  INSTALL_FILTER(SKIP_UNLESS(SYS_openat, 1), DECIDE(SECCOMP_RET_ERRNO | ENOENT),
                 DECIDE(SECCOMP_RET_ALLOW));
}

static void failOnFault(int Signal) { REQUIRE(!"no fault"); }

STEP("sigaction") {
  struct sigaction Action = {.sa_handler = failOnFault};
  REQUIRE(!sigaction(SIGSEGV, &Action, NULL) &&
          !sigaction(SIGSEGV, NULL, &Action) &&
          Action.sa_handler == failOnFault);
}

STEP("signal-function") { REQUIRE(signal(SIGSEGV, failOnFault) != SIG_ERR); }

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

static int blocksFaults(void) {
  sigset_t Mask;
  REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &Mask));
  return sigismember(&Mask, SIGSEGV);
}

STEP("sighold") {
  REQUIRE(!sighold(SIGSEGV) && blocksFaults() && !sigrelse(SIGSEGV) &&
          !blocksFaults() && !sighold(SIGSEGV) && sighold(-1) == -1);
}

STEP("sigblock") {
  const int Bit = 1 << (SIGSEGV - 1);
  REQUIRE(!sigblock(Bit) && sigsetmask(0) == Bit && !blocksFaults() &&
          !sigsetmask(Bit) && blocksFaults());
}

STEP("sigset") {
  REQUIRE(!sigignore(SIGSEGV) && sigset(SIGSEGV, failOnFault) == SIG_IGN &&
          sigset(SIGSEGV, SIG_HOLD) == failOnFault && blocksFaults());
}

STEP("ssignal") { REQUIRE(ssignal(SIGSEGV, failOnFault) == SIG_DFL); }

// A new program goes on ignoring the signal. An exec that fails changes nothing.
STEP("ignore-and-start") {
  int Status;
  REQUIRE(signal(SIGSEGV, SIG_IGN) != SIG_ERR);
  if (!fork())
    _exit(execlp("sh", "sh", "-c", "kill -SEGV $$", NULL));
  REQUIRE(wait(&Status) > 0 && !Status && execl("/", "/", NULL) == -1);
}

STEP("syscall-sigaction") {
  const uintptr_t Default[4] = {0};
  REQUIRE(!syscall(SYS_rt_sigaction, SIGSEGV, Default, NULL, 8L));
}

STEP("syscall-block") {
  uint64_t Mask = 1UL << (SIGSEGV - 1), Now;
  REQUIRE(!syscall(SYS_rt_sigprocmask, SIG_BLOCK, &Mask, NULL, 8L) &&
          !syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &Now, 8L) &&
          Now == Mask);
}

// These restore a mask that was saved before a limit was set.

STEP("limit-and-jump") {
  sigjmp_buf Saved;
  if (sigsetjmp(Saved, 1))
    return;
  REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
  siglongjmp(Saved, 1);
}

STEP("limit-and-resume") {
  ucontext_t Saved;
  volatile int Visits = 0;
  REQUIRE(!getcontext(&Saved));
  if (++Visits == 1) {
    REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
    setcontext(&Saved);
  }
}

// The handler of "set-handler" runs under the mask of the call that waits.
STEP("raise-and-wait") {
  sigset_t Mask, Before;
  REQUIRE(!sigfillset(&Mask) && !sigprocmask(SIG_BLOCK, &Mask, &Before) &&
          !sigdelset(&Mask, SIGUSR2));
  REQUIRE(!raise(SIGUSR2) && sigsuspend(&Mask) == -1);
  REQUIRE(!raise(SIGUSR2) && pselect(0, NULL, NULL, NULL, NULL, &Mask) == -1);
  REQUIRE(!sigprocmask(SIG_SETMASK, &Before, NULL));
}

// Another thread holds the loader's list of modules while this one forks.
static int holdModules(struct dl_phdr_info *Module, size_t Size, void *Unused) {
  park();
  return 1;
}

static void *listModules(void *Argument) {
  dl_iterate_phdr(holdModules, NULL);
  return Argument;
}

STEP("fork-while-listing") {
  REQUIRE(!pthread_create(Parked, NULL, listModules, NULL) &&
          !sem_wait(&Arrived));
  continueInChild(fork());
}

static void setLimit(void) {
  REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
  swapcontext(Current, &Home);
}

STEP("limit-on-fibre") {
  prepare(Current = Suspended, map(NULL, SmallStack, 0), SmallStack, NULL, setLimit);
  swapcontext(&Home, Current);
}
