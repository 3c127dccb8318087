// Checks and prints the results of generated functions, and loads their
// library.
//
// A generated function's result depends on its input alone. So the first result
// is kept, and every later one must equal it, however often the timing lets the
// function run. Only those results are printed.

#include "internal.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

_Thread_local Word ThreadTally;

// Zero stands for a result that is not known yet.
static _Atomic Word Results[MaxFunctions][InputCount];

static void printError(const char *Text) {
  (void)!write(STDERR_FILENO, Text, strlen(Text));
}

void fail(const char *Condition) {
  printError("the host requires ");
  printError(Condition);
  printError("\n");
  _exit(1);
}

static void check(int Function, Word Input, Word Result) {
  Word First = 0;
  atomic_compare_exchange_strong(&Results[Function][Input], &First, Result);
  REQUIRE(First == 0 || First == Result);
}

static void tally(Word Value) { ThreadTally += Value; }

static void runJob(void *Argument) {
  struct Job *Job = Argument;
  Job->Run(Job);
}

struct Services HostServices = {
    .Check = check,
    .Tally = tally,
    .Poll = pollForEnding,
    .EnterHandler = enterHandler,
    .LeaveHandler = leaveHandler,
    .RunJob = runJob,
    .LeaveDestructor = leaveDestructor,
};

void runChecked(int Function, Word Input) {
  Word Before = ThreadTally;
  Word Result = ((Word (*)(Word))HostServices.Functions[Function])(Input);
  check(Function, Input, Result + (ThreadTally - Before));
}

void warmUp(int Function) {
  for (Word Input = 0; Input < InputCount; ++Input)
    runChecked(Function, Input);
}

void printResults(int Function) {
  warmUp(Function);
  Word Sum = 0;
  for (Word Input = 0; Input < InputCount; ++Input)
    Sum = Sum * 31 + Results[Function][Input];
  dprintf(STDOUT_FILENO, "f%d: %016lx\n", Function, Sum);
}

void loadLibrary(void) {
  static void *Library;
  if (Library)
    REQUIRE(dlclose(Library) == 0);
  Library = dlopen("libother.so", RTLD_LAZY);
  if (!Library)
    fail(dlerror());
  void (*Attach)(struct Services *) = dlsym(Library, "attachOther");
  REQUIRE(Attach);
  Attach(&HostServices);
}
