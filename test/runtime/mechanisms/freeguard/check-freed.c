// freeguard_check_freed finds a write to a freed object when its slot is used
// again, and before the slot's page can be given back.
//
// RUN: %compile
// RUN: %fg:freeguard_check_freed=1 %t allocate | FileCheck %s
// RUN: %fg:freeguard_check_freed=1 %t free | FileCheck %s
// RUN: %fg:freeguard_check_freed=1 %t trim | FileCheck %s
// CHECK:      victim [[#%#x,VICTIM:]]
// CHECK:      ERROR: Backstop: heap-use-after-free on address [[#%#x,VICTIM+77]]
// CHECK-NEXT: WRITE 77 bytes into the 100-byte object at [[#%#x,VICTIM]] after its free, found in thread T0
// CHECK:      HINT: the stack shows where the damage was found
// CHECK:      KILLED BY SIGABRT
//
// RUN: %fg %t allocate | FileCheck %s --check-prefix=MISSED
// RUN: %run %t allocate | FileCheck %s --check-prefix=MISSED
// MISSED: EXITED WITH 0

#include "Inputs/probe.h"

#include <malloc.h>

enum { Count = 1000, Size = 100 };

static Object Others[Count];

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  for (int I = 0; I < Count; ++I)
    Others[I] = create(Size, 1);
  uintptr_t Victim = (uintptr_t)create(Size, 1).Start;
  dprintf(STDOUT_FILENO, "victim %p\n", (void *)Victim);
  free((void *)Victim);
  ((volatile char *)Victim)[77] = 1;

  if (strcmp(Argv[1], "allocate") == 0)
    for (int I = 0; I < Count; ++I)
      create(Size, 1);
  else if (strcmp(Argv[1], "free") == 0)
    for (int I = 0; I < Count; ++I)
      destroy(Others[I]);
  else
    malloc_trim(0);
}
