// After a fork neither process sees the other's writes, and what was freed
// before it faults in both, down to the grandchildren.
//
// RUN: %compile
// RUN: %strict %t faults
// RUN: %every %t
// RUN: %run %t faults | FileCheck %s --check-prefix=CONTROL
// CONTROL: failed: {{.*}}faults(

#include "../Inputs/probe.h"

enum { Count = 600, Generations = 3 };

static Object Live[Count];
static void *Freed[Generations][Count];
static int MustFault;

static void check(int Depth) {
  for (int I = 0; I < Count; ++I) {
    verify(Live[I]);
    for (int J = 0; J <= Depth; ++J)
      REQUIRE(!MustFault || faults(Freed[J][I]));
  }
}

static void overwrite(unsigned char Byte) {
  for (int I = 0; I < Count; ++I)
    memset(Live[I].Start, Live[I].Byte = Byte, Live[I].Size);
}

static size_t sizeFor(int I) { return Sizes[I < 60 ? I % SizeCount : I % 3]; }

static void descend(int Depth) {
  // Some of the freed objects lie among live ones, and some in long runs.
  for (int I = 0; I < Count; ++I) {
    Freed[Depth][I] = malloc(sizeFor(I));
    if (I < Count / 4 || !Live[I].Start) {
      destroy(Live[I]);
      Live[I] = create(sizeFor(I), I);
    }
  }
  for (int I = 0; I < Count; ++I)
    free(Freed[Depth][I]);

  int Pipe[2];
  REQUIRE(pipe(Pipe) == 0);
  pid_t Child = fork();
  if (Child == 0) {
    REQUIRE(read(Pipe[0], &(char){0}, 1) == 1);
    check(Depth);
    overwrite(10 + Depth);
    if (Depth + 1 < Generations)
      descend(Depth + 1);
    for (int I = 0; I < Count; ++I)
      destroy(Live[I]);
    churn(Depth, 500);
    _exit(0);
  }
  overwrite(20 + Depth);
  churn(Depth, 500);
  REQUIRE(write(Pipe[1], "", 1) == 1);
  awaitSuccess(Child);
  check(Depth);
}

int main(int Argc, char **Argv) {
  MustFault = Argc == 2 && is(Argv[1], "faults");
  descend(0);
}
