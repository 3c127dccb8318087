// The ways to set a limit, and what the program keeps of it.

STEP("limit") {
  REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
}

STEP("prlimit") {
  REQUIRE(
      !prlimit(getpid(), RLIMIT_AS, &(struct rlimit){Number, Number}, NULL));
}

STEP("syscall-limit") {
  REQUIRE(!syscall(SYS_setrlimit, RLIMIT_AS, &(struct rlimit){Number, Number}));
}

STEP("syscall-prlimit") {
  REQUIRE(!syscall(SYS_prlimit64, 0, RLIMIT_AS,
                   &(struct rlimit){Number, Number}, NULL));
}

STEP("stack-limit") {
  REQUIRE(!setrlimit(RLIMIT_STACK, &(struct rlimit){Number, Number}));
}

STEP("outside-limit") {
  const pid_t Target = getpid();
  int Status;
  if (!fork())
    _exit(prlimit(Target, RLIMIT_AS, &(struct rlimit){Number, Number}, NULL));
  REQUIRE(wait(&Status) > 0 && !Status);
}

// As after chroot or setuid, /proc cannot be opened.
STEP("limit-without-files") {
  struct rlimit Files;
  REQUIRE(!getrlimit(RLIMIT_NOFILE, &Files) &&
          !setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, Files.rlim_max}) &&
          !setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}) &&
          !setrlimit(RLIMIT_NOFILE, &Files));
}

STEP("vfork-limit") {
  int Status;
  // NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions)
  if (!vfork())
    _exit(setrlimit(RLIMIT_AS, &(struct rlimit){Number, Number}));
  // NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions)
  REQUIRE(wait(&Status) > 0 && !Status && statusField("VmSize:") > 1L << 35);
}

// The slots of a stack come to adjoin those that a thread has kept.
static void *parkAndWorkUnseen(void *Argument) {
  REQUIRE(workAtDepth(10, park) == 10 && workInside(6000) == 6000);
  return Argument;
}

STEP("limit-beside-thread") {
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

static void *waitAndWork(void *Argument) {
  park();
  return startWork(Argument);
}

// A thread first runs work.c when a limit has been set and used up.
STEP("enter-when-full") {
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

static long limit(void) {
  struct rlimit Limit;
  REQUIRE(!getrlimit(RLIMIT_AS, &Limit));
  return (long)Limit.rlim_cur;
}

STEP("fill-heap") {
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

STEP("fill-threads") {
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

// A thread that gets no slots is gone when pthread_create fails, so the program
// may free its stack.
STEP("refused-threads") {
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

static int isStarved(void) {
  for (size_t Size = 16; Size <= 16L * MiB; Size *= 2)
    if (!(Kept = malloc(Size)))
      return 1;
  return 0;
}

STEP("exit-if-starved") {
  if (isStarved())
    exit(1);
}

STEP("abort-if-starved") {
  if (isStarved())
    abort();
}

STEP("assert-not-starved") { assert(!isStarved()); }
