// A report gives the kind, the address, the object and its size, and a stack
// that starts at the program's call. The arguments are the misuse and the size.
//
// RUN: %compile -g -O0
// DEFINE: %{check} = FileCheck %s --check-prefixes
// RUN: %fg:symbolize=1 %t twice 24 | %{check}=CHECK,TWICE,STACK -D#SIZE=24
// RUN: %fg %t twice 3000000 | %{check}=CHECK,TWICE -D#SIZE=3000000
// RUN: %fg %t realloc 24 | %{check}=CHECK,TWICE -D#SIZE=24
// RUN: %fg %t inside 50000 | %{check}=CHECK,INSIDE -D#SIZE=50000
// RUN: %fg %t inside 3000000 | %{check}=CHECK,INSIDE -D#SIZE=3000000
// RUN: %fg %t overflow 24 | %{check}=CHECK,OVERFLOW -D#SIZE=24
// RUN: %fg %t overflow 3000001 | %{check}=CHECK,OVERFLOW -D#SIZE=3000001
// RUN: %fg %t trim 24 | %{check}=CHECK,OVERFLOW -D#SIZE=24
// RUN: %fg %t query 24 | %{check}=CHECK,QUERY
// RUN: %fg %t global 24 | %{check}=CHECK,GLOBAL
//
// RUN: %backstop_clang -fsanitize=freeguard -g -fno-builtin %s -o %t.linked
// RUN: %run %t.linked twice 24 | %{check}=CHECK,TWICE,STACK -D#SIZE=24
//
// CHECK:         object [[#%#x,START:]], global [[#%#x,GLOBAL:]]
// TWICE:         ERROR: Backstop: double-free on address [[#%#x,START]] at pc
// TWICE-NEXT:    second free of the [[#SIZE]]-byte object at [[#%#x,START]] in thread T0
// INSIDE:        ERROR: Backstop: invalid-free on address [[#%#x,START+40000]] at pc
// INSIDE-NEXT:   free of an address 40000 bytes into the [[#SIZE]]-byte object at [[#%#x,START]] in thread T0
// OVERFLOW:      ERROR: Backstop: heap-buffer-overflow on address [[#%#x,START+SIZE+2]] at pc
// OVERFLOW-NEXT: WRITE 2 bytes after the end of the [[#SIZE]]-byte object at [[#%#x,START]], found in thread T0
// QUERY:         ERROR: Backstop: bad-malloc-usable-size on address [[#%#x,START]] at pc
// QUERY-NEXT:    size asked of an address that is no live object in thread T0
// GLOBAL:        ERROR: Backstop: invalid-free on address [[#%#x,GLOBAL]] at pc
// GLOBAL-NEXT:   free of an address that the allocator did not return in thread T0
// CHECK-NEXT:    #0 {{.*}}reports.c
//
// RUN: %run %t overflow 20 | FileCheck %s --check-prefix=CONTROL
// CONTROL: EXITED WITH 0

#include "Inputs/probe.h"

#include <malloc.h>

static char Global[64];

static void *release(void *Object) {
  free(Object);
  return NULL;
}

static void misuse(const char *How, char *Start, size_t Size) {
  if (strcmp(How, "twice") == 0) {
    free(Start);
    // STACK-SAME: :[[#@LINE+1]]:5
    free(Start);
  } else if (strcmp(How, "realloc") == 0) {
    free(Start);
    REQUIRE(realloc(Start, 2 * Size));
  } else if (strcmp(How, "inside") == 0) {
    free(Start + 40000);
  } else if (strcmp(How, "overflow") == 0) {
    ((volatile char *)Start)[Size + 2] ^= 1;
    free(Start);
  } else if (strcmp(How, "trim") == 0) {
    joinThread(startThread(release, Start));
    ((volatile char *)Start)[Size + 2] ^= 1;
    malloc_trim(0);
  } else if (strcmp(How, "query") == 0) {
    free(Start);
    REQUIRE(malloc_usable_size(Start));
  } else {
    char *volatile Hidden = Global;
    free(Hidden);
  }
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  const size_t Size = strtoul(Argv[2], NULL, 0);
  char *Start = malloc(Size);
  dprintf(STDOUT_FILENO, "object %p, global %p\n", (void *)Start,
          (void *)Global);
  // STACK-NEXT: #1 {{.*}} in main {{.*}}reports.c:[[#@LINE+1]]:3
  misuse(Argv[1], Start, Size);
}

// CHECK: SUMMARY: Backstop:
// CHECK: KILLED BY SIGABRT
