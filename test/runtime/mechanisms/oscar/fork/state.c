// A fork leaves the signal mask, the alternate stack and errno as they were, and
// libc's own objects on the heap work on both sides. So does daemon().
//
// RUN: %compile
// RUN: %every %t
// RUN: %link -static && %strict --linked %t

#include "../Inputs/probe.h"

static stack_t Stack;
static sigset_t Mask;

static void requireSameState(void) {
  stack_t StackNow;
  sigset_t MaskNow;
  REQUIRE(sigaltstack(NULL, &StackNow) == 0 && StackNow.ss_flags == 0);
  REQUIRE(StackNow.ss_sp == Stack.ss_sp && StackNow.ss_size == Stack.ss_size);
  pthread_sigmask(SIG_BLOCK, NULL, &MaskNow);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    REQUIRE(sigismember(&MaskNow, Signal) == sigismember(&Mask, Signal));
}

// With threads, libc resets each stream's lock in the child before any handler
// runs. That is a fault on the heap, here with SIGSEGV blocked and a handler
// that wants a stack on the heap.
static void *forkWithStreams(void *Unused) {
  Stack = (stack_t){malloc(16000), 0, 16000};
  REQUIRE(sigaltstack(&Stack, NULL) == 0);
  sigaddset(&Mask, SIGSEGV);
  sigaddset(&Mask, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &Mask, NULL);
  char *Text;
  size_t Length;
  FILE *File = tmpfile(), *Memory = open_memstream(&Text, &Length);
  REQUIRE(File && Memory);
  fputs("before, ", Memory);

  errno = EDOM;
  pid_t Child = fork();
  REQUIRE(errno == EDOM);
  requireSameState();
  fputs(Child ? "parent" : "child", Memory);
  if (Child)
    awaitSuccess(Child);
  REQUIRE(fclose(Memory) == 0 && fputs(Text, File) >= 0 && fflush(File) == 0);
  if (!Child)
    _exit(0);
  char Line[64];
  REQUIRE(fseek(File, 0, SEEK_SET) == 0);
  REQUIRE(fgets(Line, sizeof(Line), File));
  REQUIRE(is(Line, "before, childbefore, parent"));
  return Unused;
}

static void becomeDaemon(void) {
  int Pipe[2];
  REQUIRE(pipe(Pipe) == 0);
  Object Own = create(100, 7);
  pid_t Child = fork();
  if (Child == 0) {
    REQUIRE(daemon(1, 1) == 0);
    churn(0, 500);
    _exit(write(Pipe[1], Own.Start, 1) != 1);
  }
  close(Pipe[1]);
  awaitSuccess(Child);
  char Byte;
  REQUIRE(read(Pipe[0], &Byte, 1) == 1 && Byte == 7);
}

static void onFault(int Signal) { _exit(Signal); }

int main(void) {
  struct sigaction Action = {.sa_handler = onFault, .sa_flags = SA_ONSTACK};
  REQUIRE(sigaction(SIGSEGV, &Action, NULL) == 0);
  joinThread(startThread(forkWithStreams, NULL));
  becomeDaemon();
}
