// A function keeps every register that its convention promises to keep, though
// the same register is scratch elsewhere. The caller is assembly, which fills
// all of them and then looks.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 --recover | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -mno-red-zone | FileCheck %s

#include "Inputs/attack.h"

#define INTEGERS                                                               \
  "rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15"
#define VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"

// The bit of each register in a set: in the order above, from bit 0.
enum {
  Rbx = 1 << 1,
  Rsi = 1 << 4,
  Rdi = 1 << 5,
  Rbp = 1 << 6,
  R11 = 1 << 10,
  R12ToR15 = 0xf << 11,
  Integers = 0x7fff,
  Xmm6ToXmm15 = 0x3ff << 21,
  Xmm8ToXmm15 = 0xff << 23,
  Vectors = 0xffff << 15,
  NumRegisters = 31,
};

// Loads the registers from Values, calls Function, and stores them back.
__attribute__((naked)) static void callWith(long *Values, void *Function) {
  __asm__(".irp reg, rbx, rbp, r12, r13, r14, r15, rdi, rsi\n"
          "  push %\\reg\n"
          ".endr\n"
          "sub $296, %rsp\n" // Microsoft's 32 bytes of home space, then a copy.
          "mov %rdi, %rsi\n"
          "lea 32(%rsp), %rdi\n"
          "mov $31, %ecx\n"
          "rep movsq\n"
          ".set .Lat, 32\n"
          ".irp reg, " INTEGERS "\n"
          "  mov .Lat(%rsp), %\\reg\n"
          "  .set .Lat, .Lat + 8\n"
          ".endr\n"
          ".irp n, " VECTORS "\n"
          "  movq 152 + 8 * \\n(%rsp), %xmm\\n\n"
          ".endr\n"
          "call *296(%rsp)\n"
          ".set .Lat, 32\n"
          ".irp reg, " INTEGERS "\n"
          "  mov %\\reg, .Lat(%rsp)\n"
          "  .set .Lat, .Lat + 8\n"
          ".endr\n"
          ".irp n, " VECTORS "\n"
          "  movq %xmm\\n, 152 + 8 * \\n(%rsp)\n"
          ".endr\n"
          "lea 32(%rsp), %rsi\n"
          "mov 304(%rsp), %rdi\n"
          "mov $31, %ecx\n"
          "rep movsq\n"
          "add $312, %rsp\n"
          ".irp reg, r15, r14, r13, r12, rbp, rbx\n"
          "  pop %\\reg\n"
          ".endr\n"
          "ret");
}

static int changed(void *Function) {
  long Values[NumRegisters];
  for (int I = 0; I < NumRegisters; ++I)
    Values[I] = 1000 + I;
  callWith(Values, Function);
  int Set = 0;
  for (int I = 0; I < NumRegisters; ++I)
    Set |= (Values[I] != 1000 + I) << I;
  return Set;
}

static long Cell;
static long *volatile Anywhere = &Cell;
static volatile int Slow;

static void store(void) { ++*Anywhere; }
static void (*volatile Opaque)(void) = store;

#define DEFINE(Name, ...)                                                      \
  SUBJECT __attribute__((__VA_ARGS__)) void Name##Empty(void) {}               \
  SUBJECT __attribute__((__VA_ARGS__)) void Name##Leaf(void) {                 \
    ++*Anywhere;                                                               \
    ATTACK();                                                                  \
  }                                                                            \
  SUBJECT __attribute__((__VA_ARGS__)) void Name##Caller(void) {               \
    if (__builtin_expect(Slow, 0))                                             \
      Opaque();                                                                \
    ATTACK();                                                                  \
  }

#define TEST(Name, Kept)                                                       \
  for (Slow = 0; Slow < 2; ++Slow)                                             \
    printf(#Name ": lost %#x\n", (Kept) & (changed((void *)Name##Empty) |      \
                                           changed((void *)Name##Leaf) |       \
                                           changed((void *)Name##Caller)));

DEFINE(systemV, sysv_abi)
DEFINE(microsoft, ms_abi)
DEFINE(preserveMost, preserve_most)
DEFINE(preserveAll, preserve_all)
DEFINE(preserveNone, preserve_none)
DEFINE(regcall, regcall)
DEFINE(noCallerSaved, no_caller_saved_registers, target("general-regs-only"))

int main(void) {
  TEST(systemV, Rbx | Rbp | R12ToR15)
  TEST(microsoft, Rbx | Rbp | Rsi | Rdi | R12ToR15 | Xmm6ToXmm15)
  TEST(preserveMost, Integers & ~R11)
  TEST(preserveAll, (Integers & ~R11) | Vectors)
  TEST(preserveNone, Rbp)
  TEST(regcall, Rbx | Rbp | R12ToR15 | Xmm8ToXmm15)
  TEST(noCallerSaved, Integers | Vectors)
  // CHECK-COUNT-14: : lost 0{{$}}

  // The probe does see a change.
  printf("%s\n", changed((void *)systemVLeaf) ? "changed" : "unchanged");
  // CHECK-NEXT: {{^}}changed
  return 0;
}
