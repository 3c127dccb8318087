// A signal arrives at each instruction of a protected library and of its stubs,
// over a sweep of frame sizes. The host is plain or protected. The handler is
// relayed or entered by the kernel itself, and may run protected code.
//
// RUN: rm -f %t.offsets
// DEFINE: %{run} = %t relayed && %t relayed calling && %t relayed calling alternate && \
// DEFINE:   %t direct && %t direct calling && %t direct calling alternate
// DEFINE: %{hosts} = %clang_plain -O2 %s %t.so -o %t && %{run} && \
// DEFINE:   %clang_splitstack -O2 %s %t.so -o %t && %{run}
// RUN: %clang_splitstack -O0 %isolate -fPIC -shared %S/Inputs/shapes.c -o %t.so && %{hosts}
// RUN: %clang_splitstack -O2 -fPIC -shared %S/Inputs/shapes.c -o %t.so
// RUN: export OFFSETS=%t.offsets && %{hosts}
//
// What is left is for a thread that another mechanism has set up, and for code
// that runs before start-up.
// RUN: python3 %S/Inputs/uncovered.py %t.so %t.offsets enter suspend call call_padded \
// RUN:   call_keeping_r10 call_keeping_r10_padded call_pointer call_pointer_padded \
// RUN:   call_twice take_ticket show_ticket enter_page enter_handler resume move_anchor | \
// RUN:   FileCheck %s --implicit-check-not=missed
// CHECK: enter: {{[0-9][0-9]+}} instructions
// CHECK-NEXT: missed callq {{.*}}adopt_thread
// CHECK-NEXT: missed jmp
// CHECK-NEXT: missed callq {{.*}}start_early
// CHECK-NEXT: missed jmp
// CHECK: move_anchor: {{[2-9][0-9]}} instructions
//
// Which side of the library libc lies on is up to the loader.
// RUN: python3 %S/Inputs/uncovered.py %t.so %t.offsets call_bcmp call_memmove call_memset \
// RUN:   call_strcmp | not grep -E 'missed (mov|xor|ret)'

#include "Inputs/signals.h"

#include <dlfcn.h>

// It stands for code that cannot be rebuilt.
#define PLAIN __attribute__((disable_sanitizer_instrumentation, noinline))

extern long (*const Shapes[])(long);
long nestProtected(const int *Depth);

PLAIN long hostSum(long A, long B, long C, long D, long E, long F, long G,
                   long H) {
  return A + B + C + D + E + F + G + H;
}
PLAIN long hostCallBack(long (*Function)(long), long Value) {
  volatile long Result = Function(Value);
  return Result;
}
PLAIN long hostNext(long Value) { return Value + 1; }
__attribute__((naked)) long hostCallAsKernel(long (*Function)(long), long Value,
                                             long InfoAt) {
  __asm__("push %rax; mov %rdi, %rax; mov %rsi, %rdi; lea (%rsp, %rdx), %rsi;"
          "mov %rsp, %rdx; call *%rax; pop %rcx; ret");
}

static char *Library;
static char Reached[1 << 18];
static int Calls, Flags;
static volatile long Steps;

PLAIN static void onStep(int Signal, siginfo_t *Info, void *Context) {
  volatile char Scribbled[2048];
  for (size_t I = 0; I < sizeof(Scribbled); I += 4)
    Scribbled[I] = -1;
  size_t Offset = registersOf(Context)[REG_RIP] - (greg_t)Library;
  if (Offset < sizeof(Reached))
    Reached[Offset] = 1;
  Steps += Info->si_signo == SIGTRAP;
  REQUIRE(!Calls || nestProtected(&(int){5}) == 5);
}

static void *stepThroughShapes(void *Unused) {
  static char Alternate[1 << 16];
  if (Flags)
    REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL));
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TrapFlag);
  for (int I = 0; Shapes[I]; ++I)
    REQUIRE(Shapes[I](I) == I + 1);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TrapFlag);
  return NULL;
}

int main(int Argc, char **Argv) {
  Calls = Argc > 2;
  Flags = Argc > 3 ? SA_ONSTACK : 0;
  Dl_info Found;
  REQUIRE(dladdr((void *)Shapes[0], &Found));
  Library = Found.dli_fbase;
  // Binds what is lazy, so that the loader need not be stepped through.
  for (int I = 0; Shapes[I]; ++I)
    Shapes[I](I);
  (is(Argv[1], "direct") ? handleDirectly : handle)(SIGTRAP, onStep, Flags);

  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, stepThroughShapes, NULL) &&
          !pthread_join(Thread, NULL));
  REQUIRE(Steps > 5000);

  FILE *Offsets = getenv("OFFSETS") ? fopen(getenv("OFFSETS"), "a") : NULL;
  for (size_t Offset = 0; Offsets && Offset < sizeof(Reached); ++Offset)
    if (Reached[Offset])
      fprintf(Offsets, "%zx\n", Offset);
  return Offsets && fclose(Offsets);
}
