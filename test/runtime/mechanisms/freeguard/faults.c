// An access that hits a guard, an object of no bytes or a freed large object is
// reported, even if the program has a handler. Its own faults still reach that.
//
// RUN: %compile
// RUN: %backstop_clang -fsanitize=freeguard -O1 -fno-builtin -pthread %s -o %t.linked
// RUN: %backstop_clang -fsanitize=freeguard -static -O1 -fno-builtin -pthread %s -o %t.static
// DEFINE: %{check} = FileCheck %s --implicit-check-not=handled --check-prefixes
// RUN: %fg %t after 131072 | %{check}=CHECK,AFTER -D#SIZE=131072
// RUN: %fg %t before 131072 | %{check}=CHECK,BEFORE -D#SIZE=131072
// RUN: %fg %t freed 131072 | %{check}=CHECK,FREED -D#SIZE=131072
// RUN: %fg %t freed 3000000 | %{check}=CHECK,FREED -D#SIZE=3000000
// RUN: %fg %t after 0 | %{check}=CHECK,AFTER -D#SIZE=0
// RUN: %fg %t aligned 0 | %{check}=CHECK,AFTER -D#SIZE=0
// RUN: %fg %t long 100 | %{check}=CHECK,LONG
// RUN: %fg:heap_guard_markers=0 %t long 100 | %{check}=CHECK,LONG
// RUN: %run %t.linked after 131072 | %{check}=CHECK,AFTER -D#SIZE=131072
// RUN: %run %t.static freed 131072 | %{check}=CHECK,FREED -D#SIZE=131072
//
// CHECK:       object [[#%#x,START:]]
// AFTER:       ERROR: Backstop: heap-buffer-overflow on address [[#%#x,START+SIZE]]
// AFTER-NEXT:  WRITE 0 bytes after the end of the [[#SIZE]]-byte object at [[#%#x,START]] in thread T0
// BEFORE:      ERROR: Backstop: heap-buffer-overflow on address [[#%#x,START-1]]
// BEFORE-NEXT: READ 1 bytes before the [[#SIZE]]-byte object at [[#%#x,START]] in thread T0
// FREED:       ERROR: Backstop: heap-use-after-free on address [[#%#x,START+100]]
// FREED-NEXT:  READ 100 bytes into the [[#SIZE]]-byte object at [[#%#x,START]] after its free
// LONG:        ERROR: Backstop: heap-buffer-overflow
// LONG-NEXT:   READ {{.*}} in thread T0
// CHECK:       KILLED BY SIGABRT
//
// RUN: %fg %t protected 20000 | FileCheck %s --check-prefix=OWN
// RUN: %fg %t protected 200000 | FileCheck %s --check-prefix=OWN
// RUN: %run %t.linked protected 200000 | FileCheck %s --check-prefix=OWN
// OWN:      handled
// OWN-NEXT: EXITED WITH 0
//
// RUN: %run %t after 0 | FileCheck %s --check-prefix=CONTROL
// RUN: %run %t after 131072 | FileCheck %s --check-prefix=CONTROL
// RUN: %run %t before 131072 | FileCheck %s --check-prefix=CONTROL
// CONTROL: survived

#include "Inputs/probe.h"

#include <signal.h>

static void onFault(int Signal) {
  (void)Signal;
  write(STDOUT_FILENO, "handled\n", 8);
  _exit(0);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  signal(SIGSEGV, onFault);
  const char *How = Argv[1];
  const size_t Size = strtoul(Argv[2], NULL, 0);
  volatile char *Start =
      strcmp(How, "aligned") == 0 ? aligned_alloc(256, Size) : malloc(Size);
  dprintf(STDOUT_FILENO, "object %p\n", (void *)Start);

  if (strcmp(How, "before") == 0) {
    (void)Start[-1];
  } else if (strcmp(How, "freed") == 0) {
    free((void *)Start);
    (void)Start[100];
  } else if (strcmp(How, "long") == 0) {
    for (size_t I = 0; I < 64 * MIB; ++I)
      (void)Start[I];
  } else if (strcmp(How, "protected") == 0) {
    void *Page = (void *)pageOf((uintptr_t)Start + PAGE);
    REQUIRE(mprotect(Page, PAGE, PROT_NONE) == 0);
    (void)*(volatile char *)Page;
  } else {
    Start[Size] = 1;
  }
  say("survived");
}
