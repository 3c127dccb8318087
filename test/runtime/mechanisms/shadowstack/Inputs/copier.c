// A scheduler whose tasks take turns on one stack. It saves each in two pieces,
// and does not know whether the process is protected.

#include "copier.h"
#include "require.h"

#include <backstop/backstop.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#pragma weak __backstop_save_return_addresses
#pragma weak __backstop_restore_return_addresses
#pragma weak __backstop_release_return_addresses

enum { TaskCount = 3, PieceCount = 2 };

struct Task {
  ucontext_t Context;
  char Bytes[SharedSize];
  backstop_return_addresses Saved[PieceCount];
  int IsDone;
};

static __thread struct Schedule {
  ucontext_t Home;
  struct Task Tasks[TaskCount];
  int Current, UsesInterface;
  void (*Body)(int);
  char *Cuts[PieceCount + 1];
} *Now;

void yield(void) { swapcontext(&Now->Tasks[Now->Current].Context, &Now->Home); }

static void begin(void) {
  Now->Body(Now->Current);
  Now->Tasks[Now->Current].IsDone = 1;
}

static void suspend(struct Task *T) {
  memcpy(T->Bytes, Now->Cuts[0], SharedSize);
  for (int I = 0; I < PieceCount && Now->UsesInterface && !T->IsDone; ++I)
    T->Saved[I] = __backstop_save_return_addresses(
        Now->Cuts[I], Now->Cuts[I + 1] - Now->Cuts[I]);
}

static void resume(struct Task *T) {
  memcpy(Now->Cuts[0], T->Bytes, SharedSize);
  for (int I = 0; I < PieceCount && Now->UsesInterface; ++I) {
    __backstop_restore_return_addresses(T->Saved[I], Now->Cuts[I],
                                        Now->Cuts[I + 1] - Now->Cuts[I]);
    __backstop_release_return_addresses(T->Saved[I]);
  }
}

void schedule(char *Stack, void (*Body)(int)) {
  Now = calloc(1, sizeof(*Now));
  REQUIRE(Now);
  Now->Body = Body;
  Now->UsesInterface = __backstop_save_return_addresses && !getenv("UNAWARE");
  Now->Cuts[0] = Stack;
  Now->Cuts[1] = Stack + SharedSize - 203;
  Now->Cuts[2] = Stack + SharedSize;
  for (int Turn = 0, Left = TaskCount; Left; ++Turn) {
    struct Task *T = &Now->Tasks[Now->Current = Turn % TaskCount];
    if (T->IsDone)
      continue;
    if (Turn < TaskCount) {
      getcontext(&T->Context);
      T->Context.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = SharedSize};
      T->Context.uc_link = &Now->Home;
      makecontext(&T->Context, begin, 0);
    } else {
      resume(T);
    }
    swapcontext(&Now->Home, &T->Context);
    suspend(T);
    Left -= T->IsDone;
  }
  free(Now);
}
