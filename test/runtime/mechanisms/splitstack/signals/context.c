// The kernel writes its frame into the mirror. A handler reads a copy, and can
// change the interrupted code's state in the supported ways.
//
// RUN: %clang_splitstack -O2 %s -o %t && %t
// RUN: %clang_splitstack -O0 %isolate -static %s -o %t && %t
//
// The functions serve programs without the split stack too.
// RUN: %clang_shadowstack -O2 %s -o %t && %t

#include "Inputs/signals.h"

#include <backstop/backstop.h>
#include <xmmintrin.h>

// Whether the stack that the kernel knows holds a frame with these registers.
BACKSTOP_NO_SPLITSTACK NOINLINE static int
kernelWrote(const greg_t *Registers) {
  stack_t Known;
  setStackDirectly(NULL, &Known);
  return IS_IN_MIRROR(Known.ss_sp) &&
         memmem(Known.ss_sp, Known.ss_size, Registers, sizeof(gregset_t));
}

static void inspect(int Signal, siginfo_t *Info, void *Context) {
  ucontext_t *State = Context;
  REQUIRE(Info->si_signo == SIGTRAP && !State->uc_stack.ss_size);
  REQUIRE(isWithin(Context, &Signal, 16384) && isWithin(Info, &Signal, 16384) &&
          isWithin(State->uc_mcontext.fpregs, &Signal, 16384));
#ifdef __SANITIZE_SPLITSTACK__
  REQUIRE(IS_IN_MIRROR(registersOf(Context)[REG_RSP]) &&
          !IS_IN_MIRROR(&Signal));
  REQUIRE(kernelWrote(registersOf(Context)));
#endif
  State->uc_mcontext.fpregs->mxcsr |= _MM_ROUND_UP;
  sigaddset(&State->uc_sigmask, SIGUSR2);
}

static void changeVectorStateAndMask(void) {
  handle(SIGTRAP, inspect, 0);
  __builtin_debugtrap();
  sigset_t Blocked;
  sigprocmask(SIG_BLOCK, NULL, &Blocked);
  REQUIRE(_MM_GET_ROUNDING_MODE() == _MM_ROUND_UP);
  REQUIRE(sigismember(&Blocked, SIGUSR2) && !sigismember(&Blocked, SIGTRAP));
}

enum { Ud2Size = 2 };

static void skip(int Signal, siginfo_t *Info, void *Context) {
  greg_t *Registers = registersOf(Context);
  Registers[REG_RAX] = Registers[REG_RBX] + 1;
  __backstop_set_signal_pc(Context, (char *)Registers[REG_RIP] + Ud2Size);
}

static void emulateInstruction(void) {
  handle(SIGILL, skip, 0);
  long Result;
  __asm__ volatile("ud2" : "=a"(Result) : "b"(41L));
  REQUIRE(Result == 42);
}

static void returnAtOnce(int Signal, siginfo_t *Info, void *Context) {
  greg_t *Registers = registersOf(Context);
  Registers[REG_RIP] = *(greg_t *)Registers[REG_RSP];
  Registers[REG_RSP] += sizeof(greg_t);
  Registers[REG_RAX] = 7;
}

static void steerGeneratedCode(void) {
  char *Code = mmap(NULL, Ud2Size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Code[0] = 0x0f, Code[1] = 0x0b;
  REQUIRE(!mprotect(Code, Ud2Size, PROT_READ | PROT_EXEC));
  handle(SIGILL, returnAtOnce, 0);
  REQUIRE(((int (*)(void))Code)() == 7);
}

static _Alignas(16) char Rescue[65536];

static void recover(int Status) {
  REQUIRE(isWithin(&Status, Rescue, sizeof(Rescue)) && nest(5, NULL) == 5);
  exit(Status);
}

static void redirect(int Signal, siginfo_t *Info, void *Context) {
  registersOf(Context)[REG_RDI] = 0;
  __backstop_set_signal_sp(Context, Rescue + sizeof(Rescue) - 8, NULL);
  __backstop_set_signal_pc(Context, recover);
}

int main(void) {
  changeVectorStateAndMask();
  emulateInstruction();
  steerGeneratedCode();
  handle(SIGTRAP, redirect, 0);
  __builtin_debugtrap();
  return 1;
}
