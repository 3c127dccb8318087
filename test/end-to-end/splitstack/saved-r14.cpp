// Unprotected code and jmp_bufs keep r14 in writable memory. A forged copy there
// reaches an unprotected caller, but not a protected one, where it would be the
// return stack.
//
// RUN: %clangxx_plain -O2 %s -o %t && %t | FileCheck %s -DR14=forged
// RUN: %clangxx_splitstack -O2 %s -o %t && %t | FileCheck %s -DR14=sound
// RUN: %clangxx_splitstack -O0 -fno-builtin -static %s -o %t && %t | FileCheck %s -DR14=sound
// CHECK: after a return, r14 is [[R14]]
// CHECK-NEXT: after longjmp, r14 is [[R14]]
// CHECK-NEXT: after an exception, r14 is [[R14]]
// CHECK-NEXT: done

#include "hijack.h"

#include <setjmp.h>
#include <stdio.h>

static void *Forged[64];

// Saves r14, overwrites the copy, and then calls its second argument.
extern "C" void careless(void **Value, void (*Then)());
__asm__(".text\n"
        "careless: .cfi_startproc\n"
        "  push %r14\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %r14, -16\n"
        "  mov %rdi, (%rsp)\n"
        "  call *%rsi\n"
        "  pop %r14\n"
        "  .cfi_def_cfa_offset 8\n"
        "  ret\n"
        ".cfi_endproc");

// The register's number keeps the compiler from seeing its name.
#define SHOW(When)                                                             \
  do {                                                                         \
    void **R14;                                                                \
    __asm__ volatile(".byte 0x4c, 0x89, 0xf0" : "=a"(R14));                    \
    printf("after %s, r14 is %s\n", When,                                      \
           R14 >= Forged && R14 < Forged + 64 ? "forged" : "sound");           \
  } while (0)

[[gnu::noinline]] static void returns() {
  careless(Forged + 32, [] {});
  SHOW("a return");
}

[[gnu::noinline]] static void jumps() {
  static jmp_buf Buffer;
  if (!setjmp(Buffer)) {
    constexpr int SlotOfR14 = 4;
    Buffer->__jmpbuf[SlotOfR14] = reinterpret_cast<long>(Forged + 32);
    longjmp(Buffer, 1);
  }
  SHOW("longjmp");
}

[[gnu::noinline]] static void catches() {
  try {
    careless(Forged + 32, [] { throw 1; });
  } catch (int) {
    SHOW("an exception");
  }
}

int main() {
  for (void *&Entry : Forged)
    Entry = reinterpret_cast<void *>(hijacked);
  returns();
  __asm__ volatile("xor %%r14d, %%r14d" ::: "r14");
  jumps();
  __asm__ volatile("xor %%r14d, %%r14d" ::: "r14");
  catches();
  puts("done");
  fflush(stdout);
  _exit(0);
}
