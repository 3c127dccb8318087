// Runs kernel code with range checks in a process. This file plays the kernel:
// it maps a secret between two gaps, and has the slow paths and a base for %gs.
//
// DEFINE: %{flags} = -mcmodel=kernel -fno-pie -mno-red-zone -mstack-alignment=8 -mno-sse -DKERNEL -c %s -o %t.o
// DEFINE: %{run} = %clang_plain -no-pie %s %t.o -Wl,--defsym=__backstop_code_start=0x60000000 -o %t && %t
// RUN: %clang_plain -O2 %{flags} && %{run} | FileCheck %s -DVERDICT=read
// RUN: %clang_xom -O0 %{flags} && %{run} | FileCheck %s -DVERDICT=stopped
// RUN: %clang_xom -O2 -fsanitize-xom-opt=0 %{flags} && %{run} | FileCheck %s -DVERDICT=stopped
// RUN: %clang_xom -O2 %{flags} && %{run} | FileCheck %s -DVERDICT=stopped
// CHECK:      byLoad: data read, secret [[VERDICT]]
// CHECK-NEXT: byFarField: data read, secret [[VERDICT]]
// CHECK-NEXT: byIndex: data read, secret [[VERDICT]]
// CHECK-NEXT: afterStore: data read, secret [[VERDICT]]
// CHECK-NEXT: byRegister: data read, secret [[VERDICT]]
// CHECK-NEXT: byString: data read, secret [[VERDICT]]
// CHECK-NEXT: byBit: data read, secret [[VERDICT]]
// CHECK-NEXT: bySegment: data read, secret [[VERDICT]]
// CHECK-NEXT: byPerCPUAssembly: data read, secret [[VERDICT]]
// CHECK-NEXT: inNoInstr: data read, secret read
//
// The object needs nothing else, and has no use for a global offset table.
// RUN: llvm-nm -u %t.o | FileCheck %s --check-prefix=NEEDS --implicit-check-not=backstop
// RUN: llvm-readelf -rS %t.o | not grep -e GOT -e init_array
// NEEDS: __backstop_check_percpu_read
// NEEDS: __backstop_check_read
// NEEDS: __backstop_code_start
// NEEDS: __backstop_percpu_limit

enum { Base = 0x50000000, Start = 0x60000000, Gap = 0x200000, Value = 0x55 };

#ifdef KERNEL

char Table[16];

long byLoad(long At) { return *(char *)At; }

static __attribute__((noinline)) long farField(const char *Object) {
  return Object[3L * Gap];
}
long byFarField(long At) { return farField((char *)At - 3L * Gap); }

long byIndex(long At) {
  long Index = At - (long)Table;
  __asm__("" : "+r"(Index));
  return Table[Index];
}

/// Some of what a kernel guards is writable, so a store proves nothing.
long afterStore(long At) {
  ((volatile char *)At)[1] = 0;
  return *(volatile char *)At;
}

long byRegister(long At) {
  long Result;
  __asm__ volatile("movzbq (%1), %0" : "=r"(Result) : "r"(At) : "memory");
  return Result;
}

long byString(long At) {
  char Result;
  __asm__ volatile("lodsb" : "=a"(Result), "+S"(At) : : "memory");
  return Result;
}

long byBit(long At) {
  _Bool IsSet;
  __asm__ volatile("btq %2, %1"
                   : "=@ccc"(IsSet)
                   : "m"(*Table), "r"((At - (long)Table) * 8)
                   : "memory");
  return IsSet ? Value : 0;
}

long bySegment(long At) { return *(char __seg_gs *)(At - Base); }

long byPerCPUAssembly(long At) {
  long Result;
  __asm__("movzbq %%gs:%1, %0" : "=r"(Result) : "m"(*(char *)(At - Base)));
  return Result;
}

__attribute__((section(".noinstr.text"))) long inNoInstr(long At) {
  return *(char *)At;
}

#else

#include <asm/prctl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
const long __backstop_percpu_limit = Start - Base;

// The stack lies above the secret here, so its reads take the slow path.
__asm__("__backstop_check_read: .globl __backstop_check_read\n"
        "  sub $0x60100000, %r10\n"
        "  cmp $0x300000, %r10\n"
        "  jb __backstop_check_percpu_read\n"
        "  ret\n"
        "__backstop_check_percpu_read: .globl __backstop_check_percpu_read\n"
        "  ud2");

static sigjmp_buf Stopped;
static void onTrap(int Signal) { siglongjmp(Stopped, Signal); }

static const char *attempt(long (*Read)(long), long At) {
  if (sigsetjmp(Stopped, /*savemask=*/1))
    return "stopped";
  return Read(At) == Value ? "read" : "wrong";
}

static long place(long At) {
  char *Page = mmap((void *)At, 1, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  *Page = Value;
  return At;
}

#define TRY(Name)                                                              \
  long Name(long);                                                             \
  printf(#Name ": data %s, ", attempt(Name, Data));                            \
  printf("secret %s\n", attempt(Name, Secret))

int main(void) {
  long Data = place(Base), Secret = place(Start + Gap);
  signal(SIGILL, onTrap);
  syscall(SYS_arch_prctl, ARCH_SET_GS, (long)Base);
  TRY(byLoad);
  TRY(byFarField);
  TRY(byIndex);
  TRY(afterStore);
  TRY(byRegister);
  TRY(byString);
  TRY(byBit);
  TRY(bySegment);
  TRY(byPerCPUAssembly);
  TRY(inNoInstr);
}

#endif
