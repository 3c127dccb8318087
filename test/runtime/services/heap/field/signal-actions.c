// The allocator's fault handlers do not show in actions, in the masks of other
// handlers, or in what a new program inherits.
//
// RUN: %clang_plain -O1 -pthread %s -o %t.plain
// RUN: %t.plain > %t.expected
// RUN: FileCheck %s < %t.expected
// RUN: %clang_heap -O1 -pthread %s -o %t
// RUN: %heap %t | diff %t.expected -
// RUN: %if linked %{ %clang_heap -O1 -pthread -static %s -o %t.static %}
// RUN: %if linked %{ %t.static | diff %t.expected - %}
//
// An ignored signal may itself be inherited.
// RUN: sh -c 'trap "" SEGV BUS; exec "$@"' sh %heap %t exec \
// RUN:   | FileCheck %s --check-prefix=INHERITED
// INHERITED: survived

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char Script[] = "kill -SEGV $$; kill -BUS $$; echo survived";

static void showAction(int Signal) {
  struct sigaction Action;
  sigaction(Signal, NULL, &Action);
  printf("%d: default %d, flags %x, mask %lx\n", Signal,
         Action.sa_handler == SIG_DFL, Action.sa_flags,
         Action.sa_mask.__val[0]);
}

static void showMask(int Signal) {
  sigset_t Mask;
  sigprocmask(SIG_BLOCK, NULL, &Mask);
  // NOLINTNEXTLINE(bugprone-signal-handler): only raise() leads here.
  printf("in %d: blocked %d\n", Signal, sigismember(&Mask, SIGSEGV));
}

static void tryActions(int Signal) {
  showAction(Signal);
  struct sigaction Action = {.sa_handler = showMask, .sa_flags = SA_RESETHAND};
  sigfillset(&Action.sa_mask);
  sigaction(Signal, &Action, NULL);
  showAction(Signal);
  raise(Signal);
  showAction(Signal);
  signal(Signal, showMask);
  showAction(Signal);
  signal(Signal, SIG_IGN);
  showAction(Signal);
}

static void runScript(void) {
  execl("/bin/sh", "sh", "-c", Script, (char *)NULL);
  _exit(1);
}

static void *rest(void *Unused) {
  for (;;)
    pause();
  return Unused;
}

int main(int Argc, char **Argv) {
  (void)Argv;
  if (Argc > 1)
    runScript();
  setvbuf(stdout, NULL, _IONBF, 0);
  // CHECK: in 10: blocked 1
  tryActions(SIGUSR1);
  tryActions(SIGSEGV);
  tryActions(SIGBUS);

  // CHECK-COUNT-4: survived
  if (!fork())
    runScript();
  wait(NULL);
  printf("%d\n", system(Script)); // NOLINT(bugprone-command-processor)
  pthread_t Thread;
  pthread_create(&Thread, NULL, rest, NULL);
  printf("%d\n", system(Script)); // NOLINT(bugprone-command-processor)
  showAction(SIGSEGV);
  runScript();
}
