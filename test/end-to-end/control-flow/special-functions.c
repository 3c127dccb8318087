// noreturn, naked, variadic and returns_twice functions, and those that read
// their return address.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
//
// A naked function cannot be protected, and the user can learn that.
// RUN: %clang_shadowstack -O2 -c %s -o %t.o -Rpass-missed=shadowstack 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// REMARK: remark: {{.*}}nakedAdd{{.*}}naked

#include "Inputs/nest.h"

#include <setjmp.h>
#include <stdarg.h>
#include <unwind.h>

static jmp_buf Exit;

SUBJECT _Noreturn static void leave(int Value) { longjmp(Exit, Value); }

SUBJECT static int mayNotReturn(long Leave) {
  ATTACK();
  if (Leave)
    leave((int)nest(5, NULL));
  return 1;
}

SUBJECT static int callsNoreturn(void) {
  if (setjmp(Exit)) {
    ATTACK();
    return 2;
  }
  return mayNotReturn(0) + mayNotReturn(1);
}

__attribute__((naked)) long nakedAdd(long A, long B) {
  __asm__("lea (%rdi,%rsi), %rax\n"
          "ret");
}

// Nothing in the IR shows this store, or that it changes every scratch register.
__attribute__((naked)) static void nakedStore(ReturnSlot Slot, void *Value) {
  __asm__("mov %rsi, (%rdi)\n"
          ".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
          "  mov $-1, %\\reg\n"
          ".endr\n"
          "ret");
}

SUBJECT static long callsNaked(long X) {
  static void *volatile Harmless;
  nakedStore(IS_ARMED() ? ownSlot() : &Harmless, (void *)hijacked);
  return X + 1;
}

// %al is live on entry, and the registers and the stack both hold arguments.
SUBJECT static double variadic(int Pairs, ...) {
  va_list List;
  va_start(List, Pairs);
  double Sum = 0;
  while (Pairs--) {
    int Weight = va_arg(List, int);
    Sum += Weight * va_arg(List, double);
  }
  va_end(List);
  ATTACK();
  return Sum;
}

// Returns 0, and then 1 each time that Point is resumed.
__attribute__((naked, returns_twice)) static int checkpoint(void **Point) {
  __asm__("pop %rax\n"
          ".irp reg, rax, rsp, rbx, rbp, r12, r13, r14, r15\n"
          "  mov %\\reg, (%rdi)\n"
          "  add $8, %rdi\n"
          ".endr\n"
          "push %rax\n"
          "xor %eax, %eax\n"
          "ret");
}

__attribute__((naked, noreturn)) static void resumeAt(void **Point) {
  __asm__(".irp reg, rdx, rsp, rbx, rbp, r12, r13, r14, r15\n"
          "  mov (%rdi), %\\reg\n"
          "  add $8, %rdi\n"
          ".endr\n"
          "mov $1, %eax\n"
          "jmp *%rdx");
}

static void *Checkpoint[8];
static void resumeCheckpoint(void) { resumeAt(Checkpoint); }

SUBJECT static int returnsTwice(void) {
  if (!checkpoint(Checkpoint))
    return nest(3, resumeCheckpoint) < 0;
  ATTACK();
  return 2;
}

SUBJECT static void *returnAddress(void **Out) {
  *Out = *ownSlot();
  void *Address = __builtin_return_address(0);
  ATTACK();
  return Address;
}

SUBJECT static int seesTrueReturnAddress(void) {
  void *OnStack;
  void *Address = returnAddress(&OnStack);
  unsigned long Offset = (char *)Address - (char *)seesTrueReturnAddress;
#if defined(__SANITIZE_DIVERSIFY__)
  // Neither the stack nor the pointer need tell where the function is.
  (void)Offset;
  void *Start = _Unwind_FindEnclosingFunction(Address);
  return Start &&
         Start == _Unwind_FindEnclosingFunction(returnAddress(&OnStack));
#elif defined(__SANITIZE_SPLITSTACK__)
  return Address != OnStack && Offset < 512;
#else
  return Address == OnStack && Offset < 512;
#endif
}

int main(void) {
  printf("noreturn %d\n", callsNoreturn());
  // CHECK: noreturn 2
  printf("naked %ld\n", callsNaked(nakedAdd(20, 21)));
  // CHECK-NEXT: naked 42
  printf("variadic %g\n", variadic(9, 1, .5, 2, .5, 3, .5, 4, .5, 5, .5, 6, .5,
                                   7, .5, 8, .5, 9, .5));
  // CHECK-NEXT: variadic 22.5
  printf("returns_twice %d\n", returnsTwice());
  // CHECK-NEXT: returns_twice 2
  printf("return address %d\n", seesTrueReturnAddress());
  // CHECK-NEXT: return address 1
  return 0;
}
