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
// CHECK-NEXT: pool: kept, then reused
// CHECK-NEXT: private mapping: kept, then reused
// CHECK-NEXT: shared mapping: kept, then reused
// CHECK-NEXT: inaccessible mapping: kept, then reused
// CHECK-NEXT: register: kept, then reused
// CHECK-NEXT: another thread's stack: kept, then reused
// CHECK-NEXT: the same, with signals blocked: kept, then reused
// CHECK-NEXT: another thread's register: kept, then reused
// CHECK-NEXT: another thread's vector register: kept, then reused
// CHECK-NEXT: EXITED WITH 0

#include "../Inputs/reuse.h"

#include <backstop/pool.h>

enum { Passes = 5 };

static const char *verdict(void) {
  wipeStack();
  return isReused(Latest, Passes) ? "reused" : "kept";
}

static void conclude(const char *Where, const char *First) {
  dprintf(STDOUT_FILENO, "%s: %s, then %s\n", Where, First, verdict());
}

OPAQUE static void store(void *Slot, uintptr_t Tag) {
  *(volatile uintptr_t *)Slot = ~Latest | Tag;
}

OPAQUE static void requireFault(void) { REQUIRE(faults(reveal(Latest))); }

static void keepIn(const char *Where, void *Slot, uintptr_t Tag) {
  makeStale();
  store(Slot, Tag);
  const char *First = verdict();
  requireFault();
  *(volatile uintptr_t *)Slot = 0;
  conclude(Where, First);
}

static void *mapPage(int Flags) {
  return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, Flags | MAP_ANONYMOUS, -1, 0);
}

static void keepInaccessible(void) {
  void *Page = mapPage(MAP_PRIVATE);
  makeStale();
  store(Page, 0);
  REQUIRE(mprotect(Page, PAGE, PROT_NONE) == 0);
  const char *First = verdict();
  REQUIRE(faults(Page) && munmap(Page, PAGE) == 0);
  conclude("inaccessible mapping", First);
}

OPAQUE static const char *keepInRegister(void) {
  register uintptr_t Value __asm__("r15") = makeStale();
  __asm__ volatile("not %0" : "+r"(Value));
  const char *First = verdict();
  __asm__ volatile("xor %0, %0" : "+r"(Value));
  return First;
}

// The other thread sets it to Holding, and this one to Done.
static volatile enum { Starting, Holding, Done } Phase;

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

// The stack is the test's own, so that what is left on it can be unmapped.
static void keepInThread(const char *Where, void *(*Hold)(void *), int Blocks) {
  void *Stack = mmap(NULL, MIB, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstack(&Attributes, Stack, MIB);
  pthread_t Thread;
  makeStale();
  Phase = Starting;
  REQUIRE(!pthread_create(&Thread, &Attributes, Hold, Blocks ? Stack : NULL));
  while (Phase != Holding)
    usleep(100);
  const char *First = verdict();
  Phase = Done;
  joinThread(Thread);
  munmap(Stack, MIB);
  conclude(Where, First);
}

int main(void) {
  static uintptr_t Global;
  static _Thread_local uintptr_t ThreadLocal;
  uintptr_t Local;
  makeStale();
  dprintf(STDOUT_FILENO, "nowhere: %s\n", verdict());
  keepIn("global", &Global, 0);
  keepIn("tagged", &Global, (uintptr_t)0xabcd << 48);
  keepIn("stack", &Local, 0);
  keepIn("thread-local", &ThreadLocal, 0);
  keepIn("small object", create(24, 0).Start + 16, 0);
  keepIn("medium object", create(40000, 0).Start + 39992, 0);
  keepIn("large object", create(MIB, 0).Start + MIB / 2, 0);
  struct backstop_pool *Pool = __backstop_pool_create(MIB);
  keepIn("pool", __backstop_pool_lend(Pool, __backstop_pool_memory(Pool), 8),
         0);
  keepIn("private mapping", mapPage(MAP_PRIVATE), 0);
  keepIn("shared mapping", mapPage(MAP_SHARED), 0);
  keepInaccessible();
  conclude("register", keepInRegister());
  keepInThread("another thread's stack", holdOnStack, 0);
  keepInThread("the same, with signals blocked", holdOnStack, 1);
  keepInThread("another thread's register", holdInRegister, 0);
  keepInThread("another thread's vector register", holdInVector, 0);
}
