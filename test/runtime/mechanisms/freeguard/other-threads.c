// A heap is put to use although its thread is busy elsewhere or gone.
//
// RUN: %compile
// RUN: %fg %t reuse | FileCheck %s
// RUN: %fg %t trim | FileCheck %s
// RUN: %fg %t visits | FileCheck %s
// RUN: %fg:freeguard_check_freed=1 %t visits | FileCheck %s
// CHECK: EXITED WITH 0

#include "Inputs/probe.h"

#include <malloc.h>
#include <stdatomic.h>

enum { Count = 2000, Size = 500 };

static Object Made[Count];
static pthread_barrier_t Ready;

static void *createAndSleep(void *Unused) {
  for (int I = 0; I < Count; ++I)
    Made[I] = create(Size, I);
  pthread_barrier_wait(&Ready);
  pause();
  return Unused;
}

static uintptr_t Starts[Count];

static void destroyAll(void) {
  for (int I = 0; I < Count; ++I) {
    Starts[I] = (uintptr_t)Made[I].Start;
    destroy(Made[I]);
  }
  qsort(Starts, Count, sizeof(*Starts), compareAddresses);
}

static void *requireReuse(void *Unused) {
  int Reused = 0;
  for (int I = 0; I < Count; ++I) {
    uintptr_t New = (uintptr_t)create(Size, I).Start;
    Reused += !!bsearch(&New, Starts, Count, sizeof(New), compareAddresses);
  }
  REQUIRE(Reused > Count / 2);
  return Unused;
}

static void reuseInChild(void) {
  pid_t Child = fork();
  if (Child == 0) {
    destroyAll();
    joinThread(startThread(requireReuse, NULL));
    _exit(0);
  }
  awaitSuccess(Child);
}

// Too little is freed for it to go back unasked.
static void trim(void) {
  destroyAll();
  malloc_trim(0);
  int Resident = 0;
  for (int I = 0; I < Count; ++I) {
    unsigned char State;
    REQUIRE(mincore((void *)(Starts[I] & -4096UL), 1, &State) == 0);
    Resident += State & 1;
  }
  REQUIRE(Resident < Count / 2);
}

static _Atomic(void *) Passed[Count];
static atomic_bool Stop;

// Its own objects are the neighbours of those that it passes on.
static void *work(void *Unused) {
  static Object Own[64];
  for (uint64_t State = 1; !Stop;) {
    Object *Slot = &Own[nextRandom(&State) % 64];
    destroy(*Slot);
    *Slot = create(40, State);
    Slot->Size = 33 + State % 7;
    void *Resized = realloc(Slot->Start, Slot->Size);
    REQUIRE(Slot->Start = Resized);
    free(atomic_exchange(&Passed[nextRandom(&State) % Count], malloc(40)));
  }
  return Unused;
}

static void *takePassed(void *Unused) {
  for (int I = 0; I < Count; ++I)
    free(atomic_exchange(&Passed[I], NULL));
  return Unused;
}

static void *adoptHeap(void *Unused) {
  for (int I = 0; I < Count; ++I)
    Made[I] = create(40, I);
  takePassed(NULL);
  destroyAll();
  return Unused;
}

// Visits and forks meet the owner at any instruction.
static void visit(void) {
  pthread_t Owner = startThread(work, NULL);
  for (int Round = 0; Round < 1000; ++Round) {
    takePassed(NULL);
    malloc_trim(0);
    if (Round % 10)
      continue;
    pid_t Child = fork();
    if (Child == 0) {
      joinThread(startThread(adoptHeap, NULL));
      _exit(0);
    }
    awaitSuccess(Child);
  }
  Stop = 1;
  joinThread(Owner);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (strcmp(Argv[1], "visits") == 0) {
    visit();
    return 0;
  }
  pthread_barrier_init(&Ready, NULL, 2);
  startThread(createAndSleep, NULL);
  pthread_barrier_wait(&Ready);
  if (strcmp(Argv[1], "reuse") == 0)
    reuseInChild();
  else
    trim();
}
