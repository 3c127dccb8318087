// The whole report, for each way of linking the runtime.

// RUN: %clang_plain -O2 %s -o %t && %run %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: HIJACKED
// CONTROL-NEXT: EXITED WITH 0

// DEFINE: %{check} = -g %s -o %t && %run %t | FileCheck %s
// RUN: %clang_shadowstack -O0 %{check}
// RUN: %clang_shadowstack -O2 %{check}
// RUN: llvm-readelf -d %t | FileCheck %s --check-prefix=NEEDS --implicit-check-not=NEEDED
// RUN: %clang_shadowstack -O2 -no-pie -fuse-ld=lld %{check}
// RUN: %if ld.gold %{ %clang_shadowstack -O2 -fuse-ld=gold %{check} %}
// RUN: %clang_shadowstack -O2 -static %{check}
// RUN: %clang_shadowstack -O2 -static-pie -Wl,--gc-sections %{check}
// RUN: %clang_shadowstack -O2 --rtlib=compiler-rt --unwindlib=libgcc %{check}
// RUN: %clang_shadowstack -O2 -shared-libsan -Wl,-rpath,%build/lib/backstop %{check}
// RUN: %clang_shadowstack -O2 -fsanitize=undefined %{check}
// RUN: %clang_shadowstack -O2 -fsanitize=cfi -flto -fuse-ld=lld -fvisibility=hidden %{check}
// RUN: %clang_shadowstack -O0 -fno-asynchronous-unwind-tables %{check}

// RUN: llvm-readelf -d %build/lib/backstop/libbackstop-rt.so \
// RUN:   | FileCheck %s --check-prefix=NEEDS --implicit-check-not=NEEDED
// NEEDS: (NEEDED) {{.*}}[libc.so.6]

// RUN: %clang_shadowstack -O2 -fsanitize-trap=shadowstack %s -o %t
// RUN: %run %t | FileCheck %s --check-prefix=TRAP
// TRAP: slot
// TRAP-NEXT: KILLED BY SIGILL

// The hint differs for an address that starts a page, so this one is made odd.
__attribute__((patchable_function_entry(1, 1))) static void hijacked(void);

#include "hijack.h"

#include <stdio.h>

// CHECK: slot [[#%#x,SLOT:]] holds [[#%#x,EXPECTED:]], target [[#%#x,FOUND:]], pid [[#PID:]]
// CHECK-NEXT: =================================================================
// CHECK-NEXT: ==[[#PID]]==ERROR: Backstop: return-address-mismatch on address [[#%#.12x,SLOT]] at pc 0x{{[0-9a-f]+}} bp 0x{{[0-9a-f]+}} sp [[#%#.12x,SLOT]]{{$}}
// CHECK-NEXT: Overwritten return address in thread T0: expected [[#%#.12x,EXPECTED]], found [[#%#.12x,FOUND]]{{$}}
__attribute__((noinline)) static void victim(void) {
  printf("slot %p holds %p, target %p, pid %d\n", (void *)RETURN_SLOT(),
         *RETURN_SLOT(), (void *)hijacked, getpid());
  fflush(stdout);
  OVERWRITE_RETURN_ADDRESS();
  // CHECK-NEXT: {{^    }}#0 0x{{[0-9a-f]+}} in victim {{.*}}report.c:[[#@LINE+1]]:1{{$}}
}

// CHECK-NEXT: #1 [[#%#.12x,EXPECTED-1]] in inlined {{.*}}report.c:[[#@LINE+2]]:3{{$}}
__attribute__((always_inline)) static inline void inlined(void) {
  victim();
  puts("returned");
}

int main(void) {
  // CHECK-NEXT: #2 [[#%#.12x,EXPECTED-1]] in main {{.*}}report.c:[[#@LINE+1]]:3{{$}}
  inlined();
  return 0;
}

// CHECK: in _start (
// CHECK-EMPTY:
// CHECK-NEXT: The found address points to:
// CHECK-NEXT: #0 [[#%#.12x,FOUND]] in hijacked{{.*}} {{.*}}hijack.h:
// CHECK-EMPTY:
// CHECK-NEXT: HINT: the write came earlier
// CHECK-NEXT: HINT: a scheduler that copies stacks
// CHECK-NEXT: SUMMARY: Backstop: return-address-mismatch {{.*}}report.c:{{[0-9]+}}:1 in victim{{$}}
// CHECK-NEXT: ==[[#PID]]==ABORTING
// CHECK-NEXT: KILLED BY SIGABRT
