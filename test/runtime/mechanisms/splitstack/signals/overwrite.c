// A handler overwrites a register that steers the code it has interrupted.
//
// RUN: %clang_plain -O2 -mno-red-zone %s %S/Inputs/victims.c -o %t.plain
// RUN: %run %t.plain split rip | FileCheck %s --check-prefix=HIJACKED
// RUN: %run %t.plain toggled rsp | FileCheck %s --check-prefix=HIJACKED
// HIJACKED: hijacked
//
// DEFINE: %{check} = FileCheck %s
// RUN: %clang_splitstack -O2 -mno-red-zone -fPIC -c %S/Inputs/victims.c -o %t.o
// RUN: %clang_splitstack -O2 %s %t.o -o %t
// RUN: %run BACKSTOP_OPTIONS=symbolize=1 %t split rip | %{check} -DREG=rip --check-prefixes=CHECK,TRACE
// RUN: %run %t split rsp | %{check} -DREG=rsp
// RUN: %run %t split r14 | %{check} -DREG=r14
// RUN: %run %t split cs | %{check} "-DREG=code segment"
// RUN: %run %t toggled rip | %{check} -DREG=rip
// RUN: %run %t toggled rsp | %{check} -DREG=rsp
// RUN: %run %t toggled r14 | %{check} -DREG=r14
// CHECK: ERROR: Backstop: signal-frame-mismatch on address
// CHECK-NEXT: Overwritten [[REG]] of a signal frame in thread T0: expected 0x
// TRACE-NEXT: #0 {{.*}} in stopSplit
// TRACE-NEXT: #1 {{.*}} in main
// TRACE: The found address points to
// TRACE-NEXT: in hijacked
// CHECK: HINT: {{.*}}__backstop_set_signal_pc
// CHECK: KILLED BY SIGABRT
//
// A handler that the runtime does not know shows what r14 is good for.
// RUN: %run %t split r14 unknown | FileCheck %s --check-prefix=FORGED
// RUN: %run %t toggled r14 unknown | FileCheck %s --check-prefix=HIJACKED
// FORGED: forged local
//
// Unprotected code gets the new r14, but its protected caller does not.
// RUN: %run %t unprotected r14 | FileCheck %s --check-prefix=UNHARMED
// UNHARMED: returned 1
// UNHARMED-NEXT: EXITED WITH 0
//
// RUN: %clang_splitstack -O2 -static %s %t.o -o %t
// RUN: %run %t split r14 | %{check} -DREG=r14
// RUN: %clang_splitstack -shared %t.o -o %t.so
// RUN: %clang_splitstack -O2 -shared-libsan %s %t.so -o %t
// RUN: %run %t split rip | %{check} -DREG=rip
// RUN: %run %t toggled r14 | %{check} -DREG=r14

#include "Inputs/signals.h"

long stopSplit(void), stopToggled(void), stopUnprotected(void);
int __sigaction(int, const struct sigaction *, struct sigaction *);

static void hijacked(void) {
  write(1, "hijacked\n", 9);
  _exit(0);
}

enum { Words = 4096 };
static void (*Forged[Words])(void);
static int Register;

// Returns whether r14 has become the middle of Forged.
__asm__(".pushsection .text\n"
        "stopUnprotected: int3\n"
        "xor %eax, %eax\n"
        "cmp %r14, Middle(%rip)\n"
        "sete %al\n"
        "ret\n"
        ".popsection");
void *Middle = (void *)(Forged + Words / 2);

static void overwrite(int Signal, siginfo_t *Info, void *Context) {
  registersOf(Context)[Register] =
      Register == REG_RIP ? (greg_t)hijacked : (greg_t)Middle;
}

// The forged stack is the caller's too, so this does not use it.
static void finish(long Result) {
  if (Result == (long)hijacked)
    write(1, "forged local\n", 13);
  else if (Result == 1)
    write(1, "returned 1\n", 11);
  _exit(0);
}

int main(int Argc, char **Argv) {
  for (int I = 0; I < Words; ++I)
    Forged[I] = hijacked;
  Register = is(Argv[2], "rip")   ? REG_RIP
             : is(Argv[2], "rsp") ? REG_RSP
             : is(Argv[2], "r14") ? REG_R14
                                  : REG_CSGSFS;
  struct sigaction Action = {.sa_sigaction = overwrite, .sa_flags = SA_SIGINFO};
  (Argc > 3 ? __sigaction : sigaction)(SIGTRAP, &Action, NULL);
  finish(is(Argv[1], "split")     ? stopSplit()
         : is(Argv[1], "toggled") ? stopToggled()
                                  : stopUnprotected());
}
