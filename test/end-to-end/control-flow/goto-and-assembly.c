// Computed goto, asm goto and inline assembly: edges that cannot be split, and
// stores, calls and uses of registers that the compiler cannot see into.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 | FileCheck %s
// RUN: %compare %s -Os -fPIC | FileCheck %s

#include "Inputs/attack.h"

static long Cell;
static long *volatile Anywhere = &Cell;

SUBJECT static long square(long X) { return X * X; }
static long (*volatile Opaque)(long) = square;

enum Opcode { Increment, Square, Store, Stop };

// Only one instruction of the interpreter makes a call.
SUBJECT static long interpret(const enum Opcode *Code) {
  static const void *const Labels[] = {&&DoIncrement, &&DoSquare, &&DoStore,
                                       &&DoStop};
  long Value = 0;
  goto *Labels[*Code++];
DoIncrement:
  ++Value;
  goto *Labels[*Code++];
DoSquare:
  Value = Opaque(Value);
  ATTACK_FROM_CALLEE();
  goto *Labels[*Code++];
DoStore:
  *Anywhere = Value;
  ATTACK();
  goto *Labels[*Code++];
DoStop:
  return Value;
}

SUBJECT static long asmGoto(long X) {
  long Doubled;
  __asm__ goto("lea (%1,%1), %0\n"
               "cmp $1, %1\n"
               "je %l[Call]\n"
               "jg %l[Leave]"
               : "=&r"(Doubled)
               : "r"(X)
               : "cc"
               : Call, Leave);
  ATTACK();
  return -1;
Call:
  Doubled = Opaque(Doubled);
  ATTACK_FROM_CALLEE();
Leave:
  ATTACK();
  return Doubled;
}

// A call leads straight to the label, and another follows it.
SUBJECT static long asmGotoOverCall(long X) {
  __asm__ goto("test %0, %0; jz %l[Skip]" : : "r"(X) : "cc" : Skip);
  Opaque(X);
Skip:
  Opaque(X);
  ATTACK();
  return X;
}

// The statement does not admit to writing memory.
SUBJECT static void undeclaredStore(void) {
  void *Target = IS_ARMED() ? (void *)ownSlot() : &Cell;
  __asm__ volatile("mov %1, (%0)" : : "r"(Target), "r"(hijacked));
}

SUBJECT static long clobbersScratchRegisters(long X) {
  ATTACK();
  __asm__ volatile(".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
                   "  mov $-1, %%\\reg\n"
                   ".endr"
                   :
                   :
                   : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10",
                     "r11");
  return X;
}

SUBJECT static long namesRegisters(long X) {
  register long Ten __asm__("r10") = X;
  register long Eleven __asm__("r11") = 2;
  ATTACK();
  __asm__("imul %1, %0" : "+r"(Ten) : "r"(Eleven) : "cc");
  return Ten;
}

SUBJECT static long triple(long X) { return *Anywhere = 3 * X; }

// To the compiler this is a leaf.
SUBJECT static long callsFromAssembly(long X) {
  long Result;
  ATTACK();
  __asm__ volatile("mov %%rsp, %%rbx\n"
                   "sub $128, %%rsp\n"
                   "and $-16, %%rsp\n"
                   "call *%%rax\n"
                   "mov %%rbx, %%rsp"
                   : "=a"(Result), "+D"(X)
                   : "a"(triple)
                   : "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "cc",
                     "memory");
  return Result;
}

// The kernel does the store: read(2) from a pipe that holds an address.
SUBJECT static long systemCall(int Pipe) {
  void *Target = IS_ARMED() ? (void *)ownSlot() : &Cell;
  long Result = 0;
  __asm__ volatile("syscall"
                   : "+a"(Result)
                   : "D"(Pipe), "S"(Target), "d"(sizeof(void *))
                   : "rcx", "r11", "memory");
  return Result;
}

int main(void) {
  const enum Opcode Code[] = {Increment, Store,  Increment, Square,
                              Increment, Square, Store,     Stop};
  printf("%ld\n", interpret(Code));
  // CHECK: 25
  printf("%ld %ld %ld\n", asmGoto(0), asmGoto(1), asmGoto(5));
  // CHECK-NEXT: -1 4 10
  printf("%ld %ld\n", asmGotoOverCall(0), asmGotoOverCall(1));
  // CHECK-NEXT: 0 1
  undeclaredStore();
  printf("%ld %ld %ld\n", clobbersScratchRegisters(1), namesRegisters(2),
         callsFromAssembly(3));
  // CHECK-NEXT: 1 4 9

  int Pipe[2];
  void *Address = (void *)hijacked;
  REQUIRE(pipe(Pipe) == 0);
  REQUIRE(write(Pipe[1], (void *)&Address, sizeof(Address)) > 0);
  printf("%ld\n", systemCall(Pipe[0]));
  // CHECK-NEXT: 8
  return 0;
}
