// Fibres switched by a few lines of assembly, which tell nobody. Each is resumed
// by a new thread every time, so its frames outlive the threads that made them.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -fno-pic -no-pie | FileCheck %s
// RUN: %compare %s -O2 -static | FileCheck %s

#include "Inputs/nest.h"
#include "Inputs/stacks.h"

#include <pthread.h>
#include <stdint.h>

enum { SavedRegisters = 6, Rounds = 5 };

__attribute__((naked)) static void switchStack(void **From, void *To) {
  __asm__(".irp reg, rbx, rbp, r12, r13, r14, r15\n"
          "  push %\\reg\n"
          ".endr\n"
          "mov %rsp, (%rdi)\n"
          "mov %rsi, %rsp\n"
          ".irp reg, r15, r14, r13, r12, rbp, rbx\n"
          "  pop %\\reg\n"
          ".endr\n"
          "ret");
}

static void *Resumer, *Fibre;
static long Total;

static void yield(void) { switchStack(&Fibre, Resumer); }
static void resume(void) { switchStack(&Resumer, Fibre); }

SUBJECT static void work(void) {
  for (long Depth = 1; Depth < Rounds; ++Depth)
    Total += nest(Depth * 100, yield);
  ATTACK_ON_THIS_STACK();
}

static void fibreEntry(void) {
  work();
  yield();
  abort();
}

SUBJECT static void *threadBody(void *Unused) {
  Total += nest(1, resume);
  ATTACK();
  return Unused;
}

static void runFibre(const char *Name, char *Stack) {
  void **Top = (void **)((uintptr_t)(Stack + StackSize) & ~(uintptr_t)15);
  *--Top = NULL;
  *--Top = (void *)fibreEntry;
  Fibre = (void *)(Top - SavedRegisters);
  Total = 0;
  for (int I = 0; I < Rounds; ++I) {
    pthread_t Thread;
    REQUIRE(pthread_create(&Thread, NULL, threadBody, NULL) == 0);
    REQUIRE(pthread_join(Thread, NULL) == 0);
  }
  printf("%s: %ld\n", Name, Total);
}

int main(void) {
  forEachStack(runFibre);
  // CHECK-COUNT-5: : 1005
  return 0;
}
