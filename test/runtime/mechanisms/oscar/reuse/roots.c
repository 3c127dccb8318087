// Wherever a dangling pointer is kept, it keeps its address out of use through
// many scans. Once it is gone, the address is handed out again.
//
// RUN: %link
// RUN: %linked:oscar_arena_mb=64 %t | FileCheck %s
// RUN: %linked:oscar_arena_mb=64:oscar_backend=remap %t | FileCheck %s
// RUN: %linked:oscar_arena_mb=64:oscar_mode=shared %t | FileCheck %s
// CHECK:      nowhere: reused
// CHECK-NEXT: global: kept, then reused
// CHECK-NEXT: tagged: kept, then reused
// CHECK-NEXT: stack: kept, then reused
// CHECK-NEXT: thread-local: kept, then reused
// CHECK-NEXT: small object: kept, then reused
// CHECK-NEXT: medium object: kept, then reused
// CHECK-NEXT: large object: kept, then reused
// CHECK-NEXT: private mapping: kept, then reused
// CHECK-NEXT: shared mapping: kept, then reused
// CHECK-NEXT: pool: kept, then reused
// CHECK-NEXT: inaccessible mapping: kept, then reused
// CHECK-NEXT: register: kept, then reused
// CHECK-NEXT: another thread's stack: kept, then reused
// CHECK-NEXT: the same, with signals blocked: kept, then reused
// CHECK-NEXT: another thread's register: kept, then reused
// CHECK-NEXT: another thread's vector register: kept, then reused
// CHECK-NEXT: EXITED WITH 0

#include "../Inputs/reuse.h"

#include "../../../services/heap/Inputs/roots.h"

#include <backstop/pool.h>

enum { Passes = 5 };

static uintptr_t freeObject(void) { return makeStale(); }

OPAQUE static void store(void *Place, uintptr_t Bits) {
  *(volatile uintptr_t *)Place = ~Latest + Bits;
}

OPAQUE static void requireFault(void) { REQUIRE(faults(reveal(Latest))); }

static const char *verdict(void) {
  wipeStack();
  if (isReused(Latest, Passes))
    return "reused";
  requireFault();
  return "kept";
}

static void keepInaccessible(void) {
  void *Page = mapPages(PAGE, MAP_PRIVATE);
  makeStale();
  store(Page, 0);
  REQUIRE(mprotect(Page, PAGE, PROT_NONE) == 0);
  const char *First = verdict();
  REQUIRE(faults(Page) && munmap(Page, PAGE) == 0);
  conclude("inaccessible mapping", First);
}

static void *holdOnStack(void *Blocks) {
  sigset_t All;
  sigfillset(&All);
  if (Blocks)
    pthread_sigmask(SIG_BLOCK, &All, NULL);
  uintptr_t Slot;
  store(&Slot, 0);
  for (Phase = Holding; Phase != Done;)
    usleep(1000);
  return NULL;
}

// These yield in a loop, and never write the pointer to memory.
#define HOLD(Load, Clear)                                                      \
  __asm__ volatile("mov %1, %%rdx; not %%rdx;" Load "; movl $1, %0;"           \
                   "1: mov $24, %%eax; syscall; cmpl $2, %0; jne 1b;" Clear    \
                   : "+m"(Phase)                                               \
                   : "m"(Latest)                                               \
                   : "rax", "rcx", "rdx", "r11", "xmm9", "cc")

static void *holdInRegister(void *Unused) {
  HOLD("", "xor %%edx, %%edx");
  return Unused;
}

static void *holdInVector(void *Unused) {
  HOLD("movq %%rdx, %%xmm9; xor %%edx, %%edx", "pxor %%xmm9, %%xmm9");
  return Unused;
}

int main(void) {
  makeStale();
  dprintf(STDOUT_FILENO, "nowhere: %s\n", verdict());
  keepInMemory();
  struct backstop_pool *Pool = __backstop_pool_create(MIB);
  keepIn("pool", __backstop_pool_lend(Pool, __backstop_pool_memory(Pool), 8),
         0);
  keepInaccessible();
  conclude("register", keepInRegister());
  keepInThread("another thread's stack", holdOnStack, NULL);
  keepInThread("the same, with signals blocked", holdOnStack, "blocks");
  keepInThread("another thread's register", holdInRegister, NULL);
  keepInThread("another thread's vector register", holdInVector, NULL);
}
