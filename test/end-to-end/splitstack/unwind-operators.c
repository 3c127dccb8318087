// The unwind tables of a program and its stubs have only operators that
// Valgrind knows. It warns of any other, and aborts if that is in a CFA.
//
// DEFINE: %{check} = llvm-dwarfdump --eh-frame %t | grep -oE 'DW_OP_[a-z0-9_]+' | sort -u > %t.used && \
// DEFINE:   grep -qx DW_OP_deref %t.used && \
// DEFINE:   not grep -vxE 'DW_OP_((lit|breg)[0-9]+|const[124][su]|plus_uconst|plus|minus|and|shl|shr|ge|deref)' %t.used
// RUN: %clang_splitstack -O0 %s -o %t && %t && %{check}
// RUN: %clang_splitstack -O2 %s -o %t && %t && %{check}

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// A cleanup handler makes the table subtract from what it has loaded.
int main(int Argc, char **Argv) {
  char Anchored[400];
  pthread_cleanup_push(free, NULL);
  snprintf(Anchored, sizeof(Anchored), "%d", Argc);
  pthread_cleanup_pop(1);
  return !Argv || Anchored[0] != '1';
}
