// Compact stacks start small and grow, so they leave the program its limits on
// address space and on locked memory.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %hijacked %t.plain deep
// RUN: %clang_traditional -O2 %s -o %t
// DEFINE: %{stack} = prlimit --stack=8388608
//
// The plain build counts the threads that fit, and this one must fit 90%.
// DEFINE: %{limited} = env MALLOC_ARENA_MAX=1 %{stack} --as=300000000
// RUN: %{limited} %t.plain count 8192 > %t.count && %{limited} %t threads 8192 < %t.count
// RUN: %{limited} %t.plain count 512 > %t.count && %{limited} %t threads 512 < %t.count
//
// RUN: %if lock-8mb %{ %caught %no_lock_privilege %{stack} --memlock=8388608 %t lock %}
//
// Deep frames are protected, also if a mapping leaves their stack no room.
// RUN: %caught %{stack} %t deep
// RUN: %caught %{stack} %t blocked
//
// Many calls below one large frame make the stack grow, and a few do not.
// RUN: %{stack} %t large-frame

#include "../Inputs/shadow.h"

#include <limits.h>
#include <semaphore.h>

enum { SmallFrames = 200000 };

static volatile long Left;
static void (*volatile AtBottom)(void);
static void recurse(void);
static void (*volatile Next)(void) = recurse;

__attribute__((disable_tail_calls)) static void recurse(void) {
  if (--Left)
    Next();
  else if (AtBottom)
    AtBottom();
}

static void goDown(long Frames, void (*Then)(void)) {
  Left = Frames;
  AtBottom = Then;
  Next();
}

static pthread_mutex_t Gate = PTHREAD_MUTEX_INITIALIZER;
static sem_t Started;

static void *waitAtGate(void *Argument) {
  sem_post(&Started);
  pthread_mutex_lock(&Gate);
  return Argument;
}

// Starts up to \p Most threads that never end, and returns how many.
static long startThreads(const char *StackKb, long Most) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, strtol(StackKb, NULL, 10) * 1024);
  sem_init(&Started, 0, 0);
  pthread_mutex_lock(&Gate);
  long Count = 0;
  for (pthread_t Thread;
       Count < Most && !pthread_create(&Thread, &Attributes, waitAtGate, NULL);
       ++Count)
    sem_wait(&Started);
  return Count;
}

// Maps a page just above each guard page below 16 TiB.
static void blockGrowth(void) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  REQUIRE(Maps);
  int Count = 0;
  for (char Line[512]; fgets(Line, sizeof(Line), Maps);) {
    uintptr_t End = strtoul(strchr(Line, '-') + 1, NULL, 16);
    if (End < 1UL << 44 && strstr(Line, "---p"))
      Count += mmap((void *)End, 4096, PROT_READ,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                    0) != MAP_FAILED;
  }
  fclose(Maps);
  REQUIRE(Count == 1);
}

// Returns the KiB by which the process grows meanwhile.
__attribute__((noinline, disable_sanitizer_instrumentation)) static long
callBelowLargeFrame(long Calls) {
  char Frame[1 << 20];
  __asm__ volatile("" : : "r"(Frame) : "memory");
  long (*volatile Field)(const char *) = statusField;
  long Size = Field("VmSize:");
  while (Calls--) {
    Left = 2;
    Next();
  }
  return Field("VmSize:") - Size;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc > 1);
  if (is(Argv[1], "count")) {
    printf("%ld\n", startThreads(Argv[2], LONG_MAX));
  } else if (is(Argv[1], "threads")) {
    char Line[32];
    REQUIRE(fgets(Line, sizeof(Line), stdin));
    long Wanted = strtol(Line, NULL, 10) * 9 / 10;
    REQUIRE(Wanted > 20 && startThreads(Argv[2], Wanted) == Wanted);
  } else if (is(Argv[1], "lock")) {
    REQUIRE(!mlockall(MCL_CURRENT | MCL_FUTURE));
    goDown(SmallFrames / 4, exercise);
  } else if (is(Argv[1], "large-frame")) {
    REQUIRE(callBelowLargeFrame(100) < 256);
    REQUIRE(callBelowLargeFrame(10000) >= 512);
  } else {
    if (is(Argv[1], "blocked"))
      blockGrowth();
    goDown(SmallFrames, NULL);
    goDown(SmallFrames, exercise);
  }
  return 0;
}
