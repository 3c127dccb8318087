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

STEP("main") {
  Depth = Number / 1400;
  work();
}

STEP("thread") { onThread(Number); }

STEP("context") { onContext(map(NULL, Number, 0), Number); }

STEP("switched") { onSwitched(map(NULL, Number, 0), Number); }

STEP("allocated") {
  for (size_t Size = SmallStack; Size <= Number; Size *= 4) {
    char *Stack = malloc(Size);
    onSwitched(Stack, Size);
    free(Stack);
  }
}

STEP("churn") {
  // Stacks of that size in all come and go, between objects that stay.
  for (long I = 0; I < Number / SmallStack; ++I) {
    char *Stack = malloc(SmallStack);
    REQUIRE(Stack && (I % 128 || (Kept = malloc(SmallStack))));
    Depth = 2;
    callOn(Stack + SmallStack, work);
    free(Stack);
  }
}

STEP("regrown") {
  // A larger stack takes the place of a small one.
  char *Stack = map(NULL, Number, 0);
  munmap(Stack, Number - SmallStack);
  onSwitched(Stack + Number - SmallStack, SmallStack);
  onSwitched(map(Stack, Number, MAP_FIXED), Number);
}

// Each stack is mapped just below one that has been used.
static void onNeighbours(size_t Size) {
  Depth = (long)Size / 1400;
  for (int I = 0; I < 3; ++I)
    callOn(map(NULL, Size, 0) + Size, workUnseen);
}

STEP("neighbours") { onNeighbours(Number); }

static void handle(int Signal) { work(); }

static void onSignalStack(size_t Size) {
  REQUIRE(!sigaltstack(&(stack_t){map(NULL, Size, 0), 0, Size}, NULL));
  struct sigaction Action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
  sigfillset(&Action.sa_mask);
  Depth = (long)Size / 1400;
  REQUIRE(!sigaction(SIGUSR1, &Action, NULL) && !raise(SIGUSR1));
}

STEP("signal") { onSignalStack(Number); }

static void notify(union sigval Unused) {
  work();
  sem_post(&Arrived);
}

// libc starts this thread itself.
STEP("timer") {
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

// The fault that gives a stack its slots leaves the address of none on it.
STEP("traceless") {
  uintptr_t *Stack = (uintptr_t *)map(NULL, 64L * MiB, 0);
  Depth = 0;
  callOn((char *)Stack + MiB, workUnseen);
  const uintptr_t Slots = slotOf((uintptr_t)Stack);
  for (size_t I = 0; I < MiB / sizeof(*Stack); ++I)
    REQUIRE(Stack[I] - Slots > MiB && Stack[I] != segmentBase());
}

// Its calls test no window, so nothing sees how deep they go.
STEP("switched-unseen") {
  Depth = Number / 1400;
  callOn(map(NULL, Number, 0) + Number, workUnseen);
}

STEP("regrown-unseen") {
  char *Stack = map(NULL, Number, 0);
  munmap(Stack, Number - SmallStack);
  onSwitched(Stack + Number - SmallStack, SmallStack);
  Depth = Number / 1400;
  callOn(map(Stack, Number, MAP_FIXED) + Number, workUnseen);
}
