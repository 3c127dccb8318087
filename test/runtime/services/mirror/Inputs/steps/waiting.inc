// Frames and threads that stay live while other steps run.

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

STEP("suspend") {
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

STEP("resume") {
  for (int I = 0; I < Fibres; ++I)
    for (int Left = I % 2 ? 1 : 2; Left; --Left)
      swapcontext(&Home, Current = &Suspended[I]);
  REQUIRE(!sem_post(&Released) && !pthread_join(Parked[0], NULL));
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

STEP("use-up") { useUpLimit(); }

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

STEP("waiting") { startWaiting(parkAndDescend, Number); }

STEP("waiting-to-switch") { startWaiting(parkAndSwitch, MiB); }

STEP("release") {
  for (int I = 0; I < Waiting; ++I)
    sem_post(&Released);
  while (Waiting)
    REQUIRE(!pthread_join(Parked[--Waiting], NULL));
  for (struct Filler *Each = Fillers; Each->Size; ++Each)
    munmap(Each->Start, Each->Size);
}
