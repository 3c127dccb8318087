// A write just before an object is found at its free, whatever lies there. The
// arguments are the size, the distance, and what becomes of the other objects.
//
// RUN: %compile
// RUN: %fg %t 24 1 live | FileCheck %s -D#SIZE=24 -D#BACK=1
// RUN: %fg %t 24 1 freed | FileCheck %s -D#SIZE=24 -D#BACK=1
// RUN: %fg %t 21 4 live | FileCheck %s -D#SIZE=21 -D#BACK=4
// RUN: %fg %t 10 8 live | FileCheck %s -D#SIZE=10 -D#BACK=8
// RUN: %fg %t 4088 1 freed | FileCheck %s -D#SIZE=4088 -D#BACK=1
// RUN: %fg %t 20000 8 freed | FileCheck %s -D#SIZE=20000 -D#BACK=8
// RUN: %fg %t 200000 1 live | FileCheck %s -D#SIZE=200000 -D#BACK=1
// CHECK:      victim [[#%#x,START:]]
// CHECK:      ERROR: Backstop: heap-buffer-overflow on address [[#%#x,START-BACK]]
// CHECK-NEXT: WRITE [[#BACK]] bytes before the [[#SIZE]]-byte object at [[#%#x,START]], found
// CHECK:      KILLED BY SIGABRT
//
// RUN: %run %t 24 1 live | FileCheck %s --check-prefix=CONTROL
// CONTROL: EXITED WITH 0

#include "Inputs/probe.h"

#include <malloc.h>

enum { Count = 50 };

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4);
  const size_t Size = strtoul(Argv[1], NULL, 0);
  Object Crowd[Count];
  for (int I = 0; I < Count; ++I)
    Crowd[I] = create(Size, 1);
  unsigned char *Victim = Crowd[Count / 2].Start;
  for (int I = 0; I < Count; ++I)
    if (Crowd[I].Start != Victim && strcmp(Argv[3], "freed") == 0)
      destroy(Crowd[I]);
  // The canary's page must stay, even if it holds nothing else.
  malloc_trim(0);
  dprintf(STDOUT_FILENO, "victim %p\n", (void *)Victim);
  *(volatile unsigned char *)(Victim - strtoul(Argv[2], NULL, 0)) = 0;
  free(Victim);
}
