// PROGRAM STEP... does to its address space and its stacks what the arguments
// say, and runs work.c on those stacks. It is either protected itself, or the
// plain host of a protected work.c. Numbers follow "=", and count MiB. The
// steps are in the folder of that name.

#define _GNU_SOURCE
#include "../../../mechanisms/shadowstack/Inputs/filter.h"
#include "../../../mechanisms/shadowstack/Inputs/shadow.h"

#include <assert.h>
#include <link.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>

long workAtDepth(long KiB, void (*Then)(void));
long workInside(long KiB);
void workExercise(void);

enum { MiB = 1 << 20, SmallStack = 64 << 10, Fibres = 300 };

static long Number, Depth;
static void *volatile Kept;
static sem_t Arrived, Released;

static char *map(void *Address, size_t Size, int Flags) {
  char *Result =
      mmap(Address, Size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | Flags, -1, 0);
  REQUIRE(Result != MAP_FAILED && (!Address || Result == Address));
  return Result;
}

static void work(void) { REQUIRE(workAtDepth(Depth, NULL) == Depth); }

static struct Step {
  const char *Name;
  void (*Take)(void);
} Steps[128], *EndOfSteps = Steps;

// Starts the definition of a step, which finds its argument in Number.
#define STEP(Name) NUMBERED_STEP(Name, __COUNTER__)
#define NUMBERED_STEP(Name, Id) DEFINE_STEP(Name, Id)
#define DEFINE_STEP(Name, Id)                                                  \
  static void take##Id(void);                                                  \
  __attribute__((constructor)) static void list##Id(void) {                    \
    *EndOfSteps++ = (struct Step){Name, take##Id};                             \
  }                                                                            \
  static void take##Id(void)

// The parts below use these two.
#include "steps/stacks.inc"
#include "steps/waiting.inc"

#include "steps/limits.inc"
#include "steps/mappings.inc"
#include "steps/process.inc"

static void take(const char *Word) {
  const size_t Length = strcspn(Word, "=");
  Number = Word[Length] ? strtol(Word + Length + 1, NULL, 10) * MiB : 0;
  const struct Step *Found = Steps;
  while (strlen(Found->Name) != Length ||
         strncmp(Word, Found->Name, Length) != 0)
    REQUIRE(++Found != EndOfSteps);
  Found->Take();
}

int main(int Argc, char **Argv) {
  sem_init(&Arrived, 0, 0);
  sem_init(&Released, 0, 0);
  for (int I = 1; I < Argc; ++I)
    take(Argv[I]);
  workExercise();
  return 0;
}
