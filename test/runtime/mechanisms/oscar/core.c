// The kernel's core stays in proportion to the heap, whether the program aborts
// or is reported. It shows the objects that the stack and the globals lead to,
// and on request all.
//
// REQUIRES: core-files, gdb-python
// RUN: %compile -g
// DEFINE: %{how} =
// DEFINE: %{crash} = rm -rf %t.dir && mkdir %t.dir && cd %t.dir && \
// DEFINE:   not --crash prlimit --core=unlimited env BACKSTOP_OPTIONS=symbolize=0 \
// DEFINE:   LD_PRELOAD=%build/lib/libbackstop-oscar.so %t %{how} > log 2>&1 && mv core* core.dump
// DEFINE: %{inspect} = gdb -nx -batch -iex 'set debuginfod enabled off' \
// DEFINE:   -ex 'python print("MiB:", __import__("os").path.getsize("core.dump") >> 20)' \
// DEFINE:   -ex 'print Global->Next->Next->Value' -ex 'print (*Local)->Next->Value' \
// DEFINE:   -ex 'print ((struct Node *)~Disguised)->Value' %t core.dump >> log 2>&1
//
// REDEFINE: %{how} = abort
// RUN: %{crash} && %{inspect} && FileCheck %s --check-prefixes=CHECK,LESS < log
// REDEFINE: %{how} = stale
// RUN: %{crash} && %{inspect} && FileCheck %s --check-prefixes=CHECK,LESS < log
// REDEFINE: %{how} = full
// RUN: %{crash} && %{inspect} && FileCheck %s --check-prefixes=CHECK,FULL < log
// RUN: rm core.dump
//
// LESS:     WARNING: Backstop: a core dump will show only some small objects
// FULL-NOT: WARNING
// LESS:     MiB: {{1?[0-9]$}}
// FULL:     MiB: {{[3-9][0-9]$}}
// CHECK:    $1 = 2000
// CHECK:    $2 = 5000
// FULL:     $3 = 1000

#include "Inputs/probe.h"

struct Node {
  struct Node *Next;
  int Value;
};

struct Node *Global, *volatile *volatile Local;
uintptr_t Disguised;

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  struct Node *volatile OnStack = NULL;
  Local = &OnStack;
  for (int I = 0; I < 8000; ++I) {
    struct Node *New = calloc(1, sizeof(*New));
    New->Value = I;
    if (I == 1000) {
      Disguised = ~(uintptr_t)New;
    } else if (I == 2000 || I == 3000 || I == 4000) {
      New->Next = Global;
      Global = New;
    } else if (I == 5000 || I == 6000) {
      New->Next = OnStack;
      OnStack = New;
    }
  }
  if (is(Argv[1], "full"))
    REQUIRE(dprintf(open("/proc/self/coredump_filter", O_WRONLY), "0x3b") > 0);
  if (is(Argv[1], "stale")) {
    Object Freed = create(24, 1);
    destroy(Freed);
    peek(Freed.Start);
  }
  abort();
}
