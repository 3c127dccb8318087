// Each function of a kernel that is left unprotected has a remark or an error.
//
// DEFINE: %{flags} = -O2 -mcmodel=kernel -fno-pie -mno-red-zone -mstack-alignment=8 -mno-sse
// DEFINE: %{cc} = %clang_shadowstack %{flags} -Rpass=shadowstack -Rpass-missed=shadowstack -c -o %t.o
// RUN: %{cc} %s 2>&1 | FileCheck %s
// RUN: llvm-nm -u %t.o | FileCheck %s --check-prefix=NEEDS --implicit-check-not=U
// NEEDS: U opaque
//
// The marks survive a compile in two steps.
// RUN: %clang_shadowstack %{flags} -E %s -o %t.i
// RUN: %{cc} %t.i 2>&1 | FileCheck %s
//
// Bitcode from another compile has no marks, and does not count as opted out.
// RUN: %clang_plain %{flags} -emit-llvm -c %s -o %t.bc
// RUN: %{cc} %t.bc 2>&1 | FileCheck %s --check-prefix=UNMARKED
// UNMARKED: 'withoutSCS': its return address is saved
//
// RUN: not %{cc} -DNO_REGISTER %s 2>&1 | FileCheck %s --check-prefix=REFUSED

#if __has_feature(shadow_call_stack)
#define NO_SCS __attribute__((no_sanitize("shadow-call-stack")))
#else
#define NO_SCS
#endif

int opaque(void);

// CHECK: 'ordinary': its return address is saved
int ordinary(void) { return opaque() + 1; }

// CHECK: no check in 'withoutSCS'
NO_SCS int withoutSCS(void) { return opaque() + 2; }

// CHECK: no check in 'entry': its section allows no instrumentation
__attribute__((section(".noinstr.text"))) int entry(void) {
  return opaque() + 3;
}

#ifdef NO_REGISTER
// REFUSED: cannot protect 'keepsAll': its calling convention leaves no register
__attribute__((no_caller_saved_registers)) void keepsAll(int *Pointer) {
  *Pointer = 0;
}
#endif
