// A correct program with threads, exceptions, longjmp and signals, each of them
// inside the others. It includes no C++ header, so that it compiles quickly.

#ifndef BACKSTOP_TEST_WORKLOAD_H
#define BACKSTOP_TEST_WORKLOAD_H

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static
#define REQUIRE(Condition) require(Condition, #Condition)

static void require(bool Holds, const char *Condition) {
  if (Holds)
    return;
  fprintf(stderr, "failed: %s\n", Condition);
  _exit(1);
}

enum { Depth = 20, Threads = 3, PageSize = 4096, SignalStackSize = 1 << 18 };

static thread_local int Destroyed;
static thread_local volatile sig_atomic_t Handled;
static thread_local sigjmp_buf Recovery;

struct Counted {
  Counted() : Text(new char[24]) { snprintf(Text, 24, "%d", Depth); }
  Counted(const Counted &) = delete;
  virtual ~Counted() {
    Destroyed += strtol(Text, nullptr, 10) == Depth;
    delete[] Text;
  }
  char *Text;
};

/// Calls \p Bottom below \p Levels frames that have nothing to clean up.
SUBJECT void descend(int Levels, void (*volatile Bottom)()) {
  char Buffer[40];
  snprintf(Buffer, sizeof(Buffer), "%d", Levels);
  if (Levels)
    descend(Levels - 1, Bottom);
  else
    Bottom();
  REQUIRE(strtol(Buffer, nullptr, 10) == Levels);
}

/// The same, with an object in each frame.
SUBJECT void descendWithObjects(int Levels, void (*volatile Bottom)()) {
  Counted Local;
  if (Levels > 1)
    descendWithObjects(Levels - 1, Bottom);
  else
    Bottom();
}

SUBJECT void useExceptions() {
  int Before = Destroyed, Caught = 0;
  try {
    try {
      descendWithObjects(Depth, [] { throw 7; });
    } catch (...) {
      ++Caught;
      throw;
    }
  } catch (int Value) {
    Caught += Value;
  }
  REQUIRE(Caught == 8 && Destroyed == Before + Depth);
}

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
SUBJECT void useLongjmp() {
  static thread_local jmp_buf Target;
  if (setjmp(Target))
    return;
  descend(Depth, [] { longjmp(Target, 1); });
  REQUIRE(!"longjmp returned");
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

SUBJECT void useCallbacks() {
  int Numbers[] = {3, 1, 2};
  qsort(Numbers, 3, sizeof(int), [](const void *Left, const void *Right) {
    useExceptions();
    return *static_cast<const int *>(Left) - *static_cast<const int *>(Right);
  });
  REQUIRE(Numbers[0] == 1 && Numbers[1] == 2 && Numbers[2] == 3);
}

static void handle(int Signal) {
  // On a higher stack, setjmp makes ThreadSanitizer forget the earlier ones.
  if (!__has_feature(thread_sanitizer))
    useLongjmp();
  Handled = Handled + 1;
  if (Signal == SIGSEGV)
    descend(Depth, [] { siglongjmp(Recovery, 1); });
}

static char *volatile Forbidden;

/// One handler returns, and one jumps out of a fault.
SUBJECT void useSignals() {
  Handled = 0;
  descend(Depth, [] { raise(SIGUSR1); });
  if (!sigsetjmp(Recovery, 1))
    descend(Depth, [] { Handled = *Forbidden != 0; });
  REQUIRE(Handled == 2);
}

SUBJECT void useEverything() {
  useExceptions();
  useLongjmp();
  useCallbacks();
  useSignals();

  stack_t Alternate = {malloc(SignalStackSize), 0, SignalStackSize}, Old = {};
  REQUIRE(!sigaltstack(&Alternate, &Old));
  useSignals();
  REQUIRE(!sigaltstack(&Old, nullptr));
  free(Alternate.ss_sp);
  useExceptions();
}

/// Ends by unwinding, and leaves the count of its objects in \p Result.
static void *runThread(void *Result) {
  useEverything();
  struct Reporter {
    ~Reporter() { *Count = Destroyed; }
    int *Count;
  } Last = {static_cast<int *>(Result)};
  Destroyed = 0;
  descendWithObjects(Depth, [] { pthread_exit(nullptr); });
  return nullptr;
}

static void runWorkload() {
  Forbidden = static_cast<char *>(
      mmap(nullptr, PageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction Action = {}, Old = {};
  Action.sa_handler = handle;
  Action.sa_flags = SA_ONSTACK;
  REQUIRE(!sigaction(SIGUSR1, &Action, nullptr));
  REQUIRE(!sigaction(SIGSEGV, &Action, &Old));

  pthread_t Others[Threads];
  int Counts[Threads] = {};
  for (int I = 0; I != Threads; ++I)
    REQUIRE(!pthread_create(&Others[I], nullptr, runThread, &Counts[I]));
  useEverything();
  for (int I = 0; I != Threads; ++I)
    REQUIRE(!pthread_join(Others[I], nullptr) && Counts[I] == Depth);
  REQUIRE(!sigaction(SIGSEGV, &Old, nullptr));
}

#endif // BACKSTOP_TEST_WORKLOAD_H
