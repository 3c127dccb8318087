// Under a limit on memory the program runs protected, or is told why not.
//
// RUN: %clang_plain -O2 %s -o %t.plain
// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %clang_plain %S/Inputs/sandbox.c -o %t.sandbox
//
// ulimit -v: the program keeps about two thirds, and a stack works anywhere in that.
// RUN: %hijacked prlimit --as=536870912 %t.plain fill 315
// RUN: %caught prlimit --as=536870912 %t fill 315
// RUN: %caught prlimit --as=33554432 %t fill 14
// RUN: %caught prlimit --as=536870912 --stack=8388608 %t deep 7
// RUN: %caught prlimit --as=35184372088832 %t deep 1
// RUN: not --crash env BACKSTOP_OPTIONS=shadow_span_mb=600 prlimit --as=536870912 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AS
// AS: ERROR: Backstop: shadow-setup-failed: the address-space limit of 524288 KiB
// AS-NEXT: HINT: raise ulimit -v, or lower shadow_span_mb
//
// ulimit -d does not count the mirror.
// RUN: %hijacked prlimit --data=67108864 %t.plain fill 56
// RUN: %caught prlimit --data=67108864 %t fill 56
//
// ulimit -s unlimited.
// RUN: %if unlimited-stack %{ %hijacked prlimit --stack=unlimited %t.plain deep 40 %}
// RUN: %if unlimited-stack %{ %caught prlimit --stack=unlimited %t deep 40 %}
//
// Strict overcommit is a system-wide setting, so a filter refuses as it would.
// RUN: not --crash %t.sandbox no-commit %t 2>&1 | FileCheck %s --check-prefix=COMMIT
// COMMIT: ERROR: Backstop: shadow-setup-failed: cannot make the shadow mirror writable
// COMMIT-NEXT: HINT: {{.*}}shadow_span_mb
// RUN: echo 2 > %t.mode
// RUN: %if mount-namespace %{ not --crash unshare -rm sh -c \
// RUN:   'mount --bind %t.mode /proc/sys/vm/overcommit_memory && exec %t.sandbox no-commit %t' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT %}
// STRICT: ERROR: Backstop: shadow-setup-failed: strict overcommit (vm.overcommit_memory=2)
// STRICT-NEXT: HINT: set BACKSTOP_OPTIONS=shadow_span_mb=N
//
// The remedy works, and a thread beyond the span is an error.
// RUN: env BACKSTOP_OPTIONS=shadow_span_mb=64 %caught %t.sandbox no-commit %t thread 32
// RUN: not --crash env BACKSTOP_OPTIONS=shadow_span_mb=64 %t thread 256 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: ERROR: Backstop: stack-outside-mirror: the thread stack at 0x
// OUTSIDE-NEXT: HINT: {{.*}}shadow_span_mb
//
// RUN: not --crash %t.sandbox no-addresses %t 2>&1 | FileCheck %s --check-prefix=ADDRESSES
// ADDRESSES: ERROR: Backstop: shadow-setup-failed: cannot reserve addresses
//
// Calls that the runtime can do without.
// RUN: %caught %t.sandbox no-getrandom %t thread 1
// RUN: %caught %t.sandbox no-madvise %t thread 1
//
// Only a mirror in pieces needs /proc.
// DEFINE: %{no-proc} = unshare -rm sh -c 'mount -t tmpfs none /proc && exec "$@"' sh
// RUN: %if mount-namespace %{ %caught %{no-proc} %t thread 1 %}
// RUN: %if mount-namespace %{ not --crash %{no-proc} prlimit --as=536870912 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PROC %}
// PROC: ERROR: Backstop: shadow-setup-failed: {{.*}}/proc/self/maps cannot be read
// PROC-NEXT: HINT: mount /proc

#include "Inputs/exercise.h"

#include <ucontext.h>

enum { MiB = 1 << 20, BlockSize = 64 << 10 };

static void shallow(void) { REQUIRE(descend(0) == 0); }

// Allocates all that it can, from the heap and then by mmap, and runs on some.
static void fill(long LeastMiB) {
  static ucontext_t Caller, Fibre;
  static void *Blocks[1 << 14];
  long Count = 0;
  while ((Blocks[Count] = malloc(BlockSize)))
    REQUIRE(++Count < 1 << 14);
  REQUIRE(Count * BlockSize >= LeastMiB * MiB);
  for (long I = Count - 1; I >= 0; I -= I > Count - 32 ? 1 : 8) {
    getcontext(&Fibre);
    Fibre.uc_stack = (stack_t){.ss_sp = Blocks[I], .ss_size = BlockSize};
    Fibre.uc_link = &Caller;
    makecontext(&Fibre, shallow, 0);
    swapcontext(&Caller, &Fibre);
  }
  while (Count)
    free(Blocks[--Count]);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  long Size = strtol(Argv[2], NULL, 10);
  if (is(Argv[1], "thread")) {
    pthread_attr_t Attr;
    pthread_attr_init(&Attr);
    pthread_attr_setstacksize(&Attr, Size * MiB);
    runThread(exerciseThread, &Attr);
    return 0;
  }
  if (is(Argv[1], "fill"))
    fill(Size);
  else
    REQUIRE(descend(Size * 200) == Size * 200);
  exercise();
  return 0;
}
