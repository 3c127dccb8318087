// No signal handler or exit handler of the program runs after a violation.

// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %run %t abort | FileCheck %s --check-prefix=CONTROL
// CONTROL: RESUMED

// DEFINE: %{check} = FileCheck %s --implicit-check-not=RESUMED --implicit-check-not=ATEXIT
// RUN: %run %t catch | %{check} --check-prefixes=CHECK,ABORT
// RUN: %run %t ignore | %{check} --check-prefixes=CHECK,ABORT
// RUN: %run %t block | %{check} --check-prefixes=CHECK,ABORT
// RUN: %run %t pending | %{check} --check-prefixes=CHECK,ABORT
// RUN: %run BACKSTOP_OPTIONS=abort_on_error=0:exitcode=42 %t catch \
// RUN:   | %{check} --check-prefixes=CHECK,EXIT
// CHECK: ==ABORTING
// ABORT-NEXT: KILLED BY SIGABRT
// EXIT-NEXT: EXITED WITH 42

// RUN: %run %t fault | %{check} --check-prefix=FAULT
// FAULT: KILLED BY SIGSEGV

// The first process of a namespace cannot be killed by its own SIGABRT.
// RUN: %if pid-namespace %{ %run unshare -rpf %t catch | %{check} --check-prefixes=CHECK,INIT %}
// INIT-NEXT: EXITED WITH 134

#include "hijack.h"

#include <backstop/backstop.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sigjmp_buf Resume;
static int *volatile Null;

// NOLINTNEXTLINE(bugprone-signal-handler)
static void jumpOut(int Signal) { siglongjmp(Resume, Signal); }
static void onExit(void) { puts("ATEXIT"); }

static int raiseSignal(const struct backstop_violation *Violation) {
  (void)Violation;
  raise(SIGHUP);
  return BACKSTOP_PRINT_REPORT;
}

static int fault(const struct backstop_violation *Violation) {
  return *Null + Violation->recoverable;
}

int main(int Argc, char **Argv) {
  const char *Mode = Argv[Argc - 1];
  if (sigsetjmp(Resume, 1))
    return puts("RESUMED") < 0;
  atexit(onExit);
  for (int Signal = 1; Signal < 32; ++Signal)
    signal(Signal, strcmp(Mode, "ignore") ? jumpOut : SIG_IGN);

  sigset_t All;
  sigfillset(&All);
  if (!strcmp(Mode, "block"))
    sigprocmask(SIG_BLOCK, &All, NULL);
  if (!strcmp(Mode, "pending"))
    __backstop_set_violation_handler(raiseSignal);
  if (!strcmp(Mode, "fault"))
    __backstop_set_violation_handler(fault);
  if (!strcmp(Mode, "abort"))
    abort();
  hijack();
  return 0;
}
