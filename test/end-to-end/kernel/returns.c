// Runs kernel code with hidden return addresses in a process. This file plays
// the kernel: it has the thunks, draws the keys, and reads the compiler's table.
//
// DEFINE: %{flags} = -mcmodel=kernel -fno-pie -mno-red-zone -mstack-alignment=8 -mno-sse -mskip-rax-setup -DKERNEL -c %s -o %t.o
// DEFINE: %{thunks} = -mretpoline-external-thunk -mfunction-return=thunk-extern -mindirect-branch-cs-prefix \
// DEFINE:   -fsanitize=kcfi -fcf-protection=branch -pg -mfentry
// DEFINE: %{run} = %clang_plain -I%root -no-pie -x c++ %s -x none %t.o -o %t && %t
// RUN: %clang_plain -O2 %{flags} && %{run} | FileCheck %s --check-prefixes=CHECK,CONTROL
// CHECK:        result 6825
// CHECK-NEXT:   the builtin finds 16 of 16
// CONTROL-NEXT: the usual slot gives away 16, and the table finds 16
//
// DEFINE: %{xor} = %clang_diversify -fsanitize-diversify-seed=1 -fsanitize-diversify-returns=xor %{flags}
// RUN: %{xor} -O0 && %{run} | FileCheck %s --check-prefixes=CHECK,XOR
// RUN: %{xor} -O2 && %{run} | FileCheck %s --check-prefixes=CHECK,XOR
// RUN: %{xor} -O2 %{thunks} && %{run} | FileCheck %s --check-prefixes=CHECK,XOR
// XOR-NEXT: the usual slot gives away 0, and the table finds 16
//
// DEFINE: %{decoy} = %clang_diversify -fsanitize-diversify-seed=1 -fsanitize-diversify-returns=decoy %{flags}
// RUN: %{decoy} -O0 && %{run} | FileCheck %s --check-prefixes=CHECK,DECOY
// RUN: %{decoy} -O2 -fsanitize=kcfi && %{run} | FileCheck %s --check-prefixes=CHECK,DECOY
// RUN: %{decoy} -O2 %{thunks} && %{run} | FileCheck %s --check-prefixes=CHECK,DECOY
// DECOY-NEXT: the usual slot gives away {{[3-9]|1[0-3]}}, and the table finds 16
// DECOY-NEXT: 16 decoys lead to tripwires
//
// RUN: llvm-nm -u %t.o | not grep __backstop

typedef void Observer(void *Function, void *Caller, void *Arguments);

#ifdef KERNEL

#define APART __attribute__((noinline))
typedef long Step(long);

static APART long fibonacci(long N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}

APART long sum(int Count, ...) {
  __builtin_va_list List;
  __builtin_va_start(List, Count);
  long Total = 0;
  while (Count--)
    Total += __builtin_va_arg(List, long);
  __builtin_va_end(List);
  return Total;
}

static Step *volatile Chosen = fibonacci;
APART long tailCall(long N) { return Chosen(N); }

long compute(void) {
  return tailCall(20) + Chosen(5) +
         sum(10, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L);
}

Observer observe;

// The seventh argument lies just above the usual slot.
#define PROBE(N)                                                               \
  APART void probe##N(long A, long B, long C, long D, long E, long F, ...) {   \
    __builtin_va_list List;                                                    \
    __builtin_va_start(List, F);                                               \
    observe(probe##N, __builtin_return_address(0), List->overflow_arg_area);   \
    __builtin_va_end(List);                                                    \
    __asm__ volatile("");                                                      \
  }
#define FOUR(Each, N) Each(N##0) Each(N##1) Each(N##2) Each(N##3)
#define ALL(Each) FOUR(Each, 0) FOUR(Each, 1) FOUR(Each, 2) FOUR(Each, 3)
#define CALL(N) probe##N(0, 0, 0, 0, 0, 0, 0);

ALL(PROBE)

__attribute__((section("probing"))) void probeAll(void){ALL(CALL)}

#elif defined(__cplusplus)

#include "abi/Kernel.h"
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

using namespace backstop::kernel;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] extern ReturnEntry __start___backstop_returns[],
    __stop___backstop_returns[];
extern char __start_probing[], __stop_probing[];
long compute();
void probeAll();
Observer observe;
}
// NOLINTEND(bugprone-reserved-identifier)

__asm__(".globl __fentry__, __x86_return_thunk, __x86_indirect_thunk_r11\n"
        "__fentry__: __x86_return_thunk: ret\n"
        "__x86_indirect_thunk_r11: jmp *%r11");

static char *startOf(ReturnEntry *Entry) {
  return reinterpret_cast<char *>(Entry) + Entry->Function;
}

static void makeWritable(const void *Start, size_t Size) {
  uintptr_t Offset = uintptr_t(Start) % 4096;
  mprotect(reinterpret_cast<void *>(uintptr_t(Start) - Offset), Offset + Size,
           PROT_READ | PROT_WRITE | PROT_EXEC);
}

static void drawKey(ReturnEntry *Entry) {
  makeWritable(Entry, sizeof(*Entry));
  makeWritable(startOf(Entry), Entry->Size);
  Entry->Key = int32_t(Entry->Function * 2654435761U | 1U << 31);
  while (void *Place =
             memmem(startOf(Entry), Entry->Size, &BlankKey, sizeof(BlankKey)))
    memcpy(Place, &Entry->Key, sizeof(BlankKey));
}

static bool isTripwire(uintptr_t Address) {
  return !memcmp(reinterpret_cast<void *>(Address), "\x48\x0f\xb9\x00", 4);
}

static bool isInCaller(uintptr_t Address) {
  return Address > uintptr_t(__start_probing) &&
         Address < uintptr_t(__stop_probing);
}

static bool isReturnSite(uintptr_t Address) {
  return isInCaller(Address) && !isTripwire(Address);
}

static int ByBuiltin, BySlot, ByTable, Tripwires;

[[gnu::force_align_arg_pointer]] void observe(void *Function, void *Caller,
                                              void *Arguments) {
  const uintptr_t *Slot = static_cast<uintptr_t *>(Arguments) - 1;
  uintptr_t Found = *Slot, Other = Slot[-1];
  for (auto *E = __start___backstop_returns; E != __stop___backstop_returns;
       ++E) {
    if (startOf(E) == Function) {
      Found = E->Key ? *Slot ^ E->Key : Slot[-1];
      Other = *Slot;
    }
  }
  ByBuiltin += isReturnSite(uintptr_t(Caller));
  BySlot += isReturnSite(*Slot);
  ByTable += Found == uintptr_t(Caller);
  Tripwires += isInCaller(Other) && isTripwire(Other);
}

int main() {
  for (auto *E = __start___backstop_returns; E != __stop___backstop_returns;
       ++E)
    if (E->Key == BlankKey)
      drawKey(E);
  printf("result %ld\n", compute());
  probeAll();
  printf("the builtin finds %d of 16\n", ByBuiltin);
  printf("the usual slot gives away %d, and the table finds %d\n", BySlot,
         ByTable);
  printf("%d decoys lead to tripwires\n", Tripwires);
}

#endif
