// A program for the benchmark harness to build. Macros make it misbehave.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(HARNESS) && (!defined(__OPTIMIZE__) || defined(__SSP_STRONG__))
#error "the makefile's own flags got through"
#endif

int sum(int Count);
int twice(int Value);

// A call through a pointer gives a profile values to record, besides counts.
int (*volatile Finish)(int) = twice;

#ifdef HUNGRY
char Heap[32 << 20];
#endif

int main(int Argc, char **Argv) {
  // This lets a client tell a server that has died from one that is slow.
  FILE *Pid = Argc > 1 ? fopen("pid", "w") : NULL;
  if (Pid) {
    fprintf(Pid, "%d\n", getpid());
    fclose(Pid);
  }
  char Line[16];
  if (!fgets(Line, sizeof Line, stdin))
    return 1;
  int Result = Finish(sum((int)strtol(Line, NULL, 10)));
#ifdef WRONG
  ++Result;
#endif
#ifdef CRASH
  fputs("last words\n", stderr);
  raise(SIGUSR1);
#endif
#ifdef HUNGRY
  memset(Heap, 1, sizeof Heap);
#endif
#ifdef TALLY
  // Counts its runs, and fails on the third.
  FILE *Tally = fopen(TALLY, "a");
  if (!Tally || fputs("run\n", Tally) < 0 || ftell(Tally) == 12)
    return 3;
#endif
  printf("pid %d\n%d\n", getpid(), Result);
  // As a server, it says that it is ready and waits to be stopped.
  if (Argc > 1 && fopen(Argv[1], "w"))
    pause();
  return 0;
}
