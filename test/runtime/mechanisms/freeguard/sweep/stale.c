// While a pointer to a freed object remains, a read gives zeros, a write is
// reported, and so is a second free, however much has been allocated since.
//
// RUN: %compile
// RUN: %sweep %t read | FileCheck %s --check-prefix=READ -DFOUND=zeros
// RUN: %fg %t read | FileCheck %s --check-prefix=READ -DFOUND=data
// READ:      [[FOUND]]
// READ-NEXT: EXITED WITH 0
//
// RUN: %sweep %t write | FileCheck %s --check-prefix=WRITE
// RUN: %sweep %t write remotely | FileCheck %s --check-prefix=WRITE
// RUN: %sweep %t trim | FileCheck %s --check-prefix=WRITE
// WRITE:      victim [[#%#x,VICTIM:]]
// WRITE:      ERROR: Backstop: heap-use-after-free on address [[#%#x,VICTIM+77]]
// WRITE-NEXT: WRITE 77 bytes into the 1000-byte object at [[#%#x,VICTIM]] after its free
// WRITE:      KILLED BY SIGABRT
//
// RUN: %sweep %t free | FileCheck %s --check-prefix=FREE
// RUN: %sweep %t free remotely | FileCheck %s --check-prefix=FREE
// FREE: ERROR: Backstop: double-free
// FREE: KILLED BY SIGABRT
//
// RUN: %fg %t write | FileCheck %s --check-prefix=CONTROL
// RUN: %fg %t free | FileCheck %s --check-prefix=CONTROL
// CONTROL:      a newer object was hit
// CONTROL-NEXT: EXITED WITH 0

#include "../Inputs/sweep.h"

enum { Size = 1000, Count = 2000 };

static Object Newer[Count];

static void *release(void *Start) {
  free(Start);
  return NULL;
}

static void churnPlenty(void) {
  for (size_t Done = 0; Done < 16 * MIB; Done += Size)
    passObject(Size);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc >= 2);
  unsigned char *volatile Victim = create(Size, 'v').Start;
  dprintf(STDOUT_FILENO, "victim %p\n", (void *)Victim);
  if (Argc > 2)
    joinThread(startThread(release, Victim));
  else
    free(Victim);
  churnPlenty();
  for (int I = 0; I < Count; ++I)
    Newer[I] = create(Size, 'n');

  if (strcmp(Argv[1], "read") == 0) {
    say(isFilled(Victim, Size, 0) ? "zeros" : "data");
    return 0;
  }
  if (strcmp(Argv[1], "free") == 0)
    free(Victim);
  else
    Victim[77] = 1;
  for (int I = 0; I < Count; ++I) {
    if (Newer[I].Start == Victim) {
      say("a newer object was hit");
      return 0;
    }
  }
  if (strcmp(Argv[1], "trim") == 0)
    malloc_trim(0);
  else
    churnPlenty();
}
