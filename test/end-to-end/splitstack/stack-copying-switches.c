// A protected scheduler copies the stack, and switches by longjmp or by inline
// assembly. It is stopped before it returns to the wrong caller.
//
// RUN: %clang_plain -O2 %s -o %t && %t jump && %t assembly
// DEFINE: %{check} = %t && %run %t jump | FileCheck %s && %run %t assembly | FileCheck %s
// RUN: %clang_splitstack -O2 %s -o %t && %{check}
// RUN: %clang_splitstack -O0 %s -o %t && %{check}
//
// The copying may be out of the compiler's sight.
// RUN: %clang_splitstack -O2 -DOPAQUE %s -o %t && %{check}
// CHECK: ERROR: Backstop: return-stack-replaced

#include "require.h"

#include <setjmp.h>
#include <string.h>

#ifdef OPAQUE
static void (*volatile CopyBytes)(const void *, void *, size_t) = bcopy;
#define memcpy(To, From, Size) CopyBytes(From, To, Size)
#endif

#define FRAME __attribute__((noinline, disable_tail_calls)) static

static char Copy[4096], *Top, *Bottom;
static jmp_buf Target;
static volatile int UsesAssembly, Calls;

// The second task puts the first one's stack back, and resumes it.
FRAME void saveOrRestore(void) {
  if (Calls++)
    memcpy(Bottom, Copy, Top - Bottom);
  else
    memcpy(Copy, Bottom, Top - Bottom);
}

FRAME char *stackPointerOfCaller(void) { return __builtin_dwarf_cfa(); }

FRAME void switchByJump(void) {
  Bottom = stackPointerOfCaller();
  if (Calls) {
    saveOrRestore();
    longjmp(Target, 1);
  }
  if (!setjmp(Target))
    saveOrRestore();
}

// As in greenlet. Both tasks have the same depth.
FRAME void switchByAssembly(void) {
  __asm__ volatile("mov %%rsp, %0"
                   : "=m"(Bottom)
                   :
                   : "rbx", "r12", "r13", "r14", "r15");
  saveOrRestore();
  __asm__ volatile("" : : : "memory", "rbx", "r12", "r13", "r14", "r15");
}

FRAME void yield(void) { (UsesAssembly ? switchByAssembly : switchByJump)(); }

// Returns whether the first task has gone on twice.
FRAME int runTasks(void) {
  Top = __builtin_dwarf_cfa();
  yield();
  if (Calls == 2)
    return 1;
  yield();
  return 0;
}

// With no copying, a frame may grow between its setjmp and its return.
FRAME int growAndJump(int Size) {
  if (!setjmp(Target)) {
    char *volatile Block = __builtin_alloca(Size);
    memset(Block, 0, Size);
    longjmp(Target, 1);
  }
  char *volatile Block = __builtin_alloca(Size);
  memset(Block, 1, Size);
  return Block[0];
}

// Nor is there any if one task runs in a large frame, and another below it.
static jmp_buf Below;

FRAME void transfer(jmp_buf From, jmp_buf To) {
  if (!setjmp(From))
    longjmp(To, 1);
}

FRAME void runBelow(void) {
  char Room[16 << 10], *volatile Used = Room;
  transfer(Below, Target);
  transfer(Below, Target);
  REQUIRE(!Used);
}

FRAME void shareStack(void) {
  if (!setjmp(Target))
    runBelow();
  transfer(Target, Below);
}

int main(int Argc, char **Argv) {
  REQUIRE(growAndJump(1000 * Argc) == 1);
  shareStack();
  UsesAssembly = Argc > 1 && !strcmp(Argv[1], "assembly");
  REQUIRE(Argc == 1 || runTasks());
}
