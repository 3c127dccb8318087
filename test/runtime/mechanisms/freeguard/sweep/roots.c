// Wherever a dangling pointer is kept, it keeps its address out of use through
// many sweeps. Once it is gone, the address is handed out again. The argument is
// the size of the freed object.
//
// RUN: %compile -Wl,-z,now
// RUN: %sweep %t 2000 | FileCheck %s --check-prefixes=CHECK,PROC -DFIRST=kept
// RUN: %sweep %t 200000 | FileCheck %s --check-prefixes=CHECK,PROC -DFIRST=kept
// RUN: %fg %t 2000 | FileCheck %s --check-prefixes=CHECK,PROC -DFIRST=reused
//
// A whole mirror is not searched, but split-stack code has signal frames there.
// RUN: %backstop_clang -fsanitize=splitstack,freeguard -fsanitize-freeguard-sweep \
// RUN:   -O1 -fno-builtin -pthread -Wl,-z,now %s -o %t.split
// RUN: %run %t.split 2000 | FileCheck %s --check-prefixes=CHECK,PROC -DFIRST=kept
//
// A process that has changed its user cannot read its page tables.
// RUN: %if can-become-nobody %{ %sweep %t 2000 nobody | FileCheck %s --check-prefixes=CHECK,PROC -DFIRST=kept %}
//
// Without /proc, the mappings are probed and the threads come from libc.
// RUN: %if mount-namespace %{ unshare -rm sh -c 'mount -t tmpfs x /proc && exec "$@"' - \
// RUN:   %run %t.split 2000 | FileCheck %s -DFIRST=kept %}
//
// CHECK:      global: [[FIRST]], then reused
// CHECK-NEXT: tagged: [[FIRST]], then reused
// CHECK-NEXT: stack: [[FIRST]], then reused
// CHECK-NEXT: thread-local: [[FIRST]], then reused
// CHECK-NEXT: small object: [[FIRST]], then reused
// CHECK-NEXT: medium object: [[FIRST]], then reused
// CHECK-NEXT: large object: [[FIRST]], then reused
// CHECK-NEXT: private mapping: [[FIRST]], then reused
// CHECK-NEXT: shared mapping: [[FIRST]], then reused
// CHECK-NEXT: interior: [[FIRST]], then reused
// CHECK-NEXT: past the end: [[FIRST]], then reused
// CHECK-NEXT: read-only mapping: [[FIRST]], then reused
// PROC-NEXT:  inaccessible object: [[FIRST]], then reused
// CHECK-NEXT: register: [[FIRST]], then reused
// CHECK-NEXT: fibre: [[FIRST]], then reused
// CHECK-NEXT: sleeping thread's register: [[FIRST]], then reused
// CHECK-NEXT: running thread's vector register: [[FIRST]], then reused
// CHECK-NEXT: freed object: reused
// CHECK-NEXT: EXITED WITH 0

#include "../Inputs/sweep.h"

#include "../../../services/heap/Inputs/roots.h"

#include <signal.h>
#include <ucontext.h>

static size_t Size;

static const char *verdict(void) { return isReused() ? "reused" : "kept"; }

static uintptr_t freeObject(void) { return makeStale(Size); }

static void keepProtected(const char *Where, uintptr_t *Page, int Protection) {
  makeStale(Size);
  store(Page, 0);
  REQUIRE(mprotect(Page, PAGE, Protection) == 0);
  const char *First = verdict();
  REQUIRE(mprotect(Page, PAGE, PROT_READ | PROT_WRITE) == 0);
  *Page = 0;
  conclude(Where, First);
}

static ucontext_t Main, Fibre;

static void holdInFibre(void) {
  uintptr_t Place;
  store(&Place, 0);
  swapcontext(&Fibre, &Main);
}

static void keepInFibre(void) {
  const size_t Length = 64 * KIB;
  void *Stack = malloc(Length);
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = Length};
  makecontext(&Fibre, holdInFibre, 0);
  makeStale(Size);
  swapcontext(&Main, &Fibre);
  explicit_bzero(&Main, sizeof(Main));
  explicit_bzero(&Fibre, sizeof(Fibre));
  const char *First = verdict();
  free(Stack);
  conclude("fibre", First);
}

// These never write the pointer to memory.
static void *sleepWithRegister(void *Unused) {
  sigset_t All;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, NULL);
  register uintptr_t Value __asm__("r15") = Latest;
  __asm__ volatile("not %0" : "+r"(Value));
  for (Phase = Holding; Phase != Done;)
    usleep(2000);
  __asm__ volatile("xor %0, %0" : "+r"(Value));
  return Unused;
}

static void *runWithVector(void *Unused) {
  __asm__ volatile("mov %1, %%rdx; not %%rdx; movq %%rdx, %%xmm9;"
                   "xor %%edx, %%edx; movl $1, %0;"
                   "1: pause; cmpl $2, %0; jne 1b; pxor %%xmm9, %%xmm9"
                   : "+m"(Phase)
                   : "m"(Latest)
                   : "rdx", "xmm9", "cc");
  return Unused;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc >= 2);
  Size = strtoul(Argv[1], NULL, 0);
  if (Argc > 2)
    REQUIRE(setuid(65534) == 0);
  keepInMemory();
  static uintptr_t Global;
  keepIn("interior", &Global, Size / 2);
  keepIn("past the end", &Global, Size);
  keepProtected("read-only mapping", mapPages(PAGE, MAP_PRIVATE), PROT_READ);
  if (access("/proc/self", F_OK) == 0)
    keepProtected("inaccessible object", aligned_alloc(PAGE, PAGE), PROT_NONE);
  conclude("register", keepInRegister());
  keepInFibre();
  keepInThread("sleeping thread's register", sleepWithRegister, NULL);
  keepInThread("running thread's vector register", runWithVector, NULL);

  void *Holder = malloc(64);
  makeStale(Size);
  store(Holder, 0);
  free(Holder);
  dprintf(STDOUT_FILENO, "freed object: %s\n", verdict());
}
