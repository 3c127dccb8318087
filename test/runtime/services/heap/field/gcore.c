// gdb's gcore holds the live objects, though freed ones and guards lie among
// them. If gdb comes only after start-up, that takes backstop-gcore. Here gdb
// pretends so, by changing its name.
//
// HEAPS: preloaded
// REQUIRES: gdb-python
// RUN: %clang_heap -g -O1 -fno-builtin %s -o %t
// DEFINE: %{gdb} = gdb -nx -batch -iex 'set debuginfod enabled off'
// DEFINE: %{start} = %{gdb} -ex 'set environment LD_PRELOAD=%heap_library'
// DEFINE: %{inspect} = %{gdb} -ex 'python print("intact:", sum(int(gdb.parse_and_eval(f"*Kept[{i}]")) == i + 1 for i in range(100)))' %t %t.core
// RUN: %{start} -ex run -ex 'gcore %t.core' %t
// RUN: %{inspect} | FileCheck %s
// RUN: %{start} -x %build/lib/backstop/gcore.py -ex "python open('/proc/self/comm', 'w').write('other')" \
// RUN:   -ex run -ex 'backstop-gcore %t.core' %t
// RUN: %{inspect} | FileCheck %s
// RUN: rm %t.core
// CHECK: intact: 100

#include "../Inputs/exercise.h"

#include <signal.h>

unsigned char *Kept[100];

int main(void) {
  for (int I = 0; I < 100; ++I) {
    const size_t Size = I % 50 == 0 ? MIB : I % 10 == 0 ? 20 * KIB : 200;
    Kept[I] = create(Size, I + 1).Start;
    destroy(create(Size, 0));
  }
  raise(SIGTRAP);
}
