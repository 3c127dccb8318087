// A stack can be anywhere, in every layout of the address space.
//
// RUN: %clang_plain -O2 %s -no-pie -o %t.plain
// RUN: %clang_shadowstack -O2 -c %s -o %t.o
// RUN: %clang_shadowstack %t.o -o %t.pie
// RUN: %clang_shadowstack %t.o -no-pie -o %t.no-pie
// RUN: %clang_shadowstack %t.o -static -o %t.static
// RUN: %clang_shadowstack %t.o -static-pie -o %t.static-pie
//
// DEFINE: %{under} = prlimit --stack=8388608:
// DEFINE: %{where} = bss brk mmap 32bit far
// DEFINE: %{check} = %hijacked %{under} %t.plain %{where} && \
// DEFINE:   %caught %{under} %t.pie %{where} && \
// DEFINE:   %caught %{under} %t.no-pie %{where} && \
// DEFINE:   %caught %{under} %t.static %{where} && \
// DEFINE:   %caught %{under} %t.static-pie %{where}
// RUN: %{check}
// REDEFINE: %{under} = setarch -R prlimit --stack=8388608:
// RUN: %if personality %{ %{check} %}
//
// A sparse mirror needs some addresses to be left free.
// REDEFINE: %{where} = bss brk mmap 32bit
// REDEFINE: %{under} = prlimit --stack=unlimited
// RUN: %if unlimited-stack %{ %{check} %}
// REDEFINE: %{under} = setarch -L
// RUN: %if personality %{ %{check} %}
// REDEFINE: %{under} = setarch -R prlimit --stack=unlimited
// RUN: %if personality && unlimited-stack %{ %{check} %}
// REDEFINE: %{under} = prlimit --as=200000000
// RUN: %{check}
// REDEFINE: %{under} = setarch -L prlimit --as=200000000
// RUN: %if personality %{ %{check} %}
// REDEFINE: %{under} = setarch -R prlimit --as=200000000 --stack=unlimited
// RUN: %if personality && unlimited-stack %{ %{check} %}
//
// The layouts that are meant to need a sparse mirror do get one.
// RUN: %if personality %{ env BACKSTOP_OPTIONS=verbosity=1 setarch -L %t.pie bss 2>&1 | FileCheck %s %}
// CHECK: shadow mirror: sparse

#include "Inputs/exercise.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { StackSize = 256 << 10 };

static char *map(size_t Size, int Protection, int Flags) {
  char *Result =
      mmap(NULL, Size, Protection, MAP_PRIVATE | MAP_ANONYMOUS | Flags, -1, 0);
  return Result == MAP_FAILED ? NULL : Result;
}

static void warmUp(void) { REQUIRE(descend(40) == 40); }

static void runOn(char *Stack, void (*Function)(void)) {
  ucontext_t Caller, Fibre;
  REQUIRE(Stack && Stack != (char *)-1 && !getcontext(&Fibre));
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = StackSize};
  Fibre.uc_link = &Caller;
  makecontext(&Fibre, Function, 0);
  REQUIRE(!swapcontext(&Caller, &Fibre));
}

// Takes all the address space there is, and tries a stack in every TiB.
static char *farthest(void) {
  char *Last = NULL;
  int Count = 0;
  for (char *Next; (Next = map(1UL << 40, PROT_NONE, 0)); Last = Next) {
    REQUIRE(!mprotect(Next, StackSize, PROT_READ | PROT_WRITE));
    runOn(Next, warmUp);
    ++Count;
  }
  REQUIRE(Count >= 12);
  return Last;
}

static char *allocate(const char *Where) {
  static char Bss[StackSize];
  if (is(Where, "bss"))
    return Bss;
  if (is(Where, "brk"))
    return sbrk(StackSize);
  if (is(Where, "far"))
    return farthest();
  return map(StackSize, PROT_READ | PROT_WRITE,
             is(Where, "32bit") ? MAP_32BIT : 0);
}

// Each place gets a process, and all of them must end alike.
int main(int Argc, char **Argv) {
  int First = 0;
  for (int I = 1; I < Argc; ++I) {
    if (!fork()) {
      runOn(allocate(Argv[I]), exercise);
      return 0;
    }
    int Status;
    REQUIRE(wait(&Status) > 0 && (I == 1 || Status == First));
    First = Status;
  }
  return WIFEXITED(First) ? WEXITSTATUS(First) : 128 + WTERMSIG(First);
}
