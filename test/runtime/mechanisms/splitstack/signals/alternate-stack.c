// The program's alternate stack behaves as it does without Backstop, although
// the kernel knows another.
//
// RUN: %clang_plain -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %t
// RUN: %clang_splitstack -O2 -D_FORTIFY_SOURCE=2 %isolate -c %s -o %t.o
// RUN: %clang_splitstack %t.o -o %t && %t
// RUN: %clang_splitstack %t.o -static -o %t && %t
// RUN: %clang_splitstack -O2 -D_FORTIFY_SOURCE=2 %s -o %t
// RUN: %run prlimit --as=2000000000 %t | FileCheck %s
// CHECK: EXITED WITH 0

#include "Inputs/signals.h"

enum { Size = 128 * 1024, AutoDisarm = (int)(1U << 31) };

static char *Stack, *volatile RanAt;
static stack_t SeenInside;
static volatile int Depth;

static int setStack(void *Start, size_t Bytes, int Flags) {
  return sigaltstack(&(stack_t){Start, Flags, Bytes}, NULL) ? errno : 0;
}

static int isStack(void *Start, size_t Bytes, int Flags) {
  stack_t Now;
  REQUIRE(!sigaltstack(NULL, &Now));
  return Now.ss_sp == Start && Now.ss_size == Bytes && Now.ss_flags == Flags;
}

static void breakpoint(void) { __builtin_debugtrap(); }

static void note(int Signal, siginfo_t *Info, void *Context) {
  RanAt = __builtin_frame_address(0);
  sigaltstack(NULL, &SeenInside);
  REQUIRE(((ucontext_t *)Context)->uc_stack.ss_sp == Stack);
  if (SeenInside.ss_flags == SS_ONSTACK)
    REQUIRE(setStack(NULL, 0, SS_DISABLE) == EPERM);
}

static int runsOnStack(int Flags) {
  handle(SIGTRAP, note, Flags);
  breakpoint();
  return isWithin(RanAt, Stack, Size);
}

static void recurse(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(isWithin(Context, Stack, Size));
  if (++Depth < 5)
    REQUIRE(nest(3, breakpoint) == 3);
}

static sigjmp_buf Escape;

static void jumpOut(int Signal, siginfo_t *Info, void *Context) {
  siglongjmp(Escape, 1);
}

// The stack is the caller's local, so the jump goes to a lower address.
NOINLINE static void jumpDown(void) {
  handle(SIGTRAP, jumpOut, SA_ONSTACK);
  if (!sigsetjmp(Escape, 1))
    nest(3, breakpoint), abort();
}

static ucontext_t Preempted, Other;

static void yield(int Signal, siginfo_t *Info, void *Context) {
  swapcontext(&Preempted, &Other);
}

static void runOther(void) {
  sigset_t None = {};
  sigprocmask(SIG_SETMASK, &None, NULL);
  Stack = NULL;
  runsOnStack(SA_ONSTACK);
}

// The second signal must leave the first one's frames alone.
static void switchInHandler(int Flags) {
  static char Memory[Size];
  getcontext(&Other);
  Other.uc_stack = (stack_t){Memory, 0, Size};
  Other.uc_link = &Preempted;
  makecontext(&Other, runOther, 0);
  handle(SIGTRAP, yield, Flags);
  REQUIRE(nest(3, breakpoint) == 3 && isWithin(RanAt, Memory, Size));
}

static void changeInChildren(void) {
  int Status;
  if (!fork())
    _exit(!runsOnStack(SA_ONSTACK) || setStack(NULL, 0, SS_DISABLE));
  REQUIRE(wait(&Status) > 0 && !Status);
  // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): as crash handlers do.
  if (!vfork())
    _exit(setStack(NULL, 0, SS_DISABLE) || !isStack(NULL, 0, SS_DISABLE));
  // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions)
  REQUIRE(wait(&Status) > 0 && !Status && isStack(Stack, Size, 0));
}

int main(void) {
  char Memory[Size];
  REQUIRE(isStack(NULL, 0, SS_DISABLE) && !runsOnStack(SA_ONSTACK));
  REQUIRE(setStack(Memory, 100, 0) == ENOMEM);
  REQUIRE(setStack(Memory, Size, 8) == EINVAL);
  REQUIRE(sigaltstack((stack_t *)8, NULL) && errno == EFAULT);
  switchInHandler(0);

  Stack = Memory;
  REQUIRE(!setStack(Stack, Size, 0) && isStack(Stack, Size, 0));
  REQUIRE(!runsOnStack(0) && SeenInside.ss_flags == 0);
  REQUIRE(runsOnStack(SA_ONSTACK) && SeenInside.ss_flags == SS_ONSTACK);
  handle(SIGTRAP, recurse, SA_ONSTACK | SA_NODEFER);
  REQUIRE(nest(3, breakpoint) == 3 && Depth == 5);
  jumpDown();
  changeInChildren();

  REQUIRE(!setStack(Stack, Size, AutoDisarm));
  REQUIRE(runsOnStack(SA_ONSTACK) && SeenInside.ss_flags == SS_DISABLE);
  switchInHandler(SA_ONSTACK);
  REQUIRE(isStack(Memory, Size, AutoDisarm));
  REQUIRE(!setStack(Memory, Size, SS_DISABLE) && isStack(NULL, 0, SS_DISABLE));
  return 0;
}
