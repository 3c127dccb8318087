// Protected functions of many frame sizes, which between them take every path
// through the runtime's stubs.

#include "require.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

// The host's functions.
long hostSum(long, long, long, long, long, long, long, long);
long hostCallBack(long (*)(long), long);
long hostNext(long);
long hostCallAsKernel(long (*)(long), long, long);

static _Thread_local long Calls;
static const char *volatile Seven = "7";

__attribute__((noinline)) long next(long Value) { return Value + 1; }

// Each of the next three ends in a tail call.
long leave(long Value) {
  Calls += strtol(Seven, NULL, 10) - 7;
  return hostNext(Value);
}
static long leaveAtOnce(long Value) { return hostNext(Value); }
static long leaveWithChain(long Value) {
  return __builtin_call_with_static_chain(hostNext(Value), &Calls);
}

// Its frame is too small for a call out.
static long twice(long Value) { return hostNext(hostNext(Value)) * 1L - 1; }

static long (*volatile Protected)(long) = next;
FRAME long withChains(long Value) {
  Value = __builtin_call_with_static_chain(Protected(Value), &Seven);
  return __builtin_call_with_static_chain(hostNext(Value), &Seven) - 1;
}

static void check(const char *Buffer, size_t Size) {
  REQUIRE(Buffer[0] == 'x' && Buffer[Size - 1] == 'x');
}

#define SHAPE(Size)                                                            \
  static long frameOf##Size(long Value) {                                      \
    char Buffer[Size];                                                         \
    __asm__ volatile("" : : "r"(Buffer) : "memory");                           \
    Buffer[0] = Buffer[(Size) - 1] = 'x';                                      \
    Value = hostCallBack(next, Value) + strtol(Seven, NULL, 10) - 7;           \
    check(Buffer, Size);                                                       \
    return Value;                                                              \
  }
#define SIZES(Each)                                                            \
  Each(1) Each(24) Each(56) Each(88) Each(120) Each(200) Each(255) Each(256)   \
      Each(400) Each(700) Each(1024) Each(1500) Each(2048) Each(3000)          \
          Each(4096) Each(7000) Each(20000)
SIZES(SHAPE)

static long withArguments(long Value) {
  return hostSum(Value, 1, 1, 1, 1, 1, 1, 1) - 6;
}

// The anchor moves down, and then up again.
static long withArrays(long Value) {
  for (size_t Size = 5000; Size > 10; Size /= 20) {
    char Buffer[Size];
    __asm__ volatile("nop" : : "r"(Buffer) : "memory");
    Buffer[0] = Buffer[Size - 1] = 'x';
    REQUIRE(hostCallBack(next, 1) == 2);
    check(Buffer, Size);
  }
  return Value + 1;
}

static long realigned(long Value) {
  _Alignas(512) char Buffer[512];
  __asm__ volatile("" : : "r"(Buffer) : "memory");
  return hostNext(Value) * 1L + (long)((size_t)Buffer % 512);
}

static jmp_buf Target;
static long jump(long Value) { longjmp(Target, 1); }
static long withJump(long Value) {
  if (!setjmp(Target))
    hostCallBack(jump, ++Calls);
  return Value + 1;
}

static long (*volatile Foreign)(long) = hostNext;
static long leaveByPointer(long Value) { return Foreign(Value); }
static long twiceByPointer(long Value) { return Foreign(Foreign(Value)) - 1; }
__attribute__((minsize)) static long protectedByPointer(long Value) {
  return Protected(Value);
}

static int (*volatile Save)(void *, long) = (int (*)(void *, long))_setjmp;
static long withJumpByPointer(long Value) {
  void *volatile Buffer = Target;
  volatile long Kept = Value;
  if (!Save(Buffer, 0))
    hostCallBack(jump, 0);
  return Kept + 1;
}

// The registers are as for a handler, and then nearly so.
static long asHandler(long Value) {
  return hostCallAsKernel(next, hostCallAsKernel(next, Value, 304), 0) - 1;
}

// A fibre waits on a local array, whose slots the kernel's frames must spare.
static ucontext_t Owner, Fibre;
FRAME int descend(int Depth) {
  if (Depth)
    return descend(Depth - 1) + 1;
  swapcontext(&Fibre, &Owner);
  return 0;
}
static void runFibre(void) { REQUIRE(descend(10) == 10); }
static long withFibre(long Value) {
  char Stack[65536];
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = sizeof(Stack)};
  Fibre.uc_link = &Owner;
  makecontext(&Fibre, runFibre, 0);
  swapcontext(&Owner, &Fibre);
  Value = next(Value);
  swapcontext(&Owner, &Fibre);
  return Value;
}

static long withShortCalls(long Value) {
  static const volatile size_t Sizes[] = {2, 5, 9, 20, 40};
  char Filled[40], Copy[40];
  for (size_t I = 0; I < sizeof(Sizes) / sizeof(*Sizes); ++I) {
    memset(Filled, 'x', Sizes[I]);
    __asm__ volatile("" : : "r"(Filled), "r"(Copy) : "memory");
    memmove(Copy, Filled, Sizes[I]);
    REQUIRE(!memcmp(Copy, Filled, Sizes[I]));
    Copy[Sizes[I] - 1] = 0;
    REQUIRE(strcmp(Copy, Seven) > 0);
  }
  return Value + 1;
}

// Each adds one to its argument.
#define LIST(Size) frameOf##Size,
long (*const Shapes[])(long) = {SIZES(LIST) leave,
                                leaveAtOnce,
                                leaveWithChain,
                                twice,
                                withChains,
                                withArguments,
                                withArrays,
                                realigned,
                                withJump,
                                withFibre,
                                withShortCalls,
                                leaveByPointer,
                                twiceByPointer,
                                protectedByPointer,
                                withJumpByPointer,
                                asHandler,
                                NULL};

// For a signal handler, which may pass a pointer into its own frame.
long nestProtected(const int *Depth) {
  int Less = *Depth - 1;
  return Less < 0 ? 0 : nestProtected(&Less) + hostNext(0);
}
