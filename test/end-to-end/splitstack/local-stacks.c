// A fibre's stack may be a local array, of any size, fixed or not. Its return
// stack survives the owner's calls, however deep they go.
//
// RUN: %clang_splitstack -O0 %s -o %t && %t
// RUN: %clang_splitstack -O2 %s -o %t && %t
// RUN: %clang_splitstack -O2 -fPIC %isolate %s -o %t && %t

#include <execinfo.h>
#include <stdlib.h>
#include <ucontext.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls))

static ucontext_t Owner, Fibre;
static int Rounds;

SUBJECT static void nest(int Depth, void (*Then)(void)) {
  if (Depth)
    nest(Depth - 1, Then);
  else
    Then();
}

static void yield(void) { swapcontext(&Fibre, &Owner); }
static void resume(void) { swapcontext(&Owner, &Fibre); }

static void body(void) {
  for (;; ++Rounds)
    nest(8, yield);
}

static void unwind(void) {
  void *Trace[8];
  if (backtrace(Trace, 8) < 6)
    abort();
}

__attribute__((always_inline)) static inline void use(char *Stack,
                                                      size_t Size) {
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = Size};
  makecontext(&Fibre, body, 0);
  for (int Depth = 0; Depth != 3; ++Depth)
    nest(Depth * 3000, resume);
  nest(0, unwind);
}

SUBJECT static void fixed(void) {
  char Stack[16384];
  use(Stack, sizeof(Stack));
}

SUBJECT static void small(void) {
  _Alignas(16) char Stack[1024];
  use(Stack, sizeof(Stack));
}

SUBJECT static void realigned(void) {
  _Alignas(256) char Stack[2048];
  use(Stack, sizeof(Stack));
}

SUBJECT static void variable(void) {
  use(__builtin_alloca(16384 + Rounds * 16), 16384);
}

int main(void) {
  getcontext(&Fibre);
  nest(100, fixed);
  nest(100, variable);
  nest(100, small);
  nest(100, realigned);
  return Rounds != 8;
}
