// The mirror is at a random place that no writable memory gives away, between
// guards.
//
// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %clang_shadowstack -O2 %s -static -o %t.static
// RUN: %clang_plain %S/Inputs/sandbox.c -o %t.sandbox
// RUN: %no_aslr %t > %t.out && %no_aslr %t >> %t.out
// RUN: %no_aslr %t.sandbox no-getrandom %t >> %t.out
// RUN: %no_aslr %t.sandbox no-getrandom %t >> %t.out
// RUN: %t.static >> %t.out
// RUN: sort -u %t.out | count 5
//
// The control: the search finds a copy that the program makes.
// RUN: not %t leak 2>&1 | FileCheck %s
// CHECK: a pointer into the mirror

#include "Inputs/shadow.h"

#include <sys/wait.h>

static volatile uintptr_t Leak;

// Takes the origin negated, so that the search leaves no copy. It looks for
// the ends of the mirror, and the slots of the thread's stack.
static int reveals(uintptr_t Word, uintptr_t Inverted, uintptr_t Stack) {
  __asm__ volatile("" : "+r"(Inverted));
  uintptr_t Offset = Word + Inverted, Near = 16 << 20;
  return Offset + Near < 2 * Near || Offset - MIRROR_SIZE + Near < 2 * Near ||

         Offset - Stack / 2 + Near < 2 * Near;
}

static uintptr_t ThreadStack;

static void *noteStack(void *Argument) {
  ThreadStack = (uintptr_t)__builtin_frame_address(0);
  return descend(1) ? Argument : NULL;
}

// Lists the writable mappings other than the mirror, and checks its guards.
static void describe(uintptr_t *Ranges) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  REQUIRE(Maps);
  int Guards = 0;
  for (char Line[4096], *Rest; fgets(Line, sizeof(Line), Maps);) {
    uintptr_t Start = strtoul(Line, &Rest, 16);
    uintptr_t End = strtoul(Rest + 1, &Rest, 16);
    if (Rest[1] == '-') {
      Guards += slotOf(0) - End < 2 * 4096;
      Guards += Start - slotOf(2 * MIRROR_SIZE) < 4096;
    } else if (Rest[2] == 'w' && End - Start < MIRROR_SIZE) {
      *Ranges++ = Start;
      *Ranges++ = End;
    }
  }
  _exit(Guards != 2);
}

// What start-up left on the stack, copied before calls overwrite it.
static uintptr_t DeadFrames[4096];

int main(int Argc, char **Argv) {
  volatile uintptr_t *Frame = __builtin_frame_address(0);
  for (int I = 0; I < 4096; ++I)
    ((volatile uintptr_t *)DeadFrames)[I] = Frame[-I];
  if (Argc > 1 && is(Argv[1], "leak"))
    Leak = segmentBase();
  runThread(noteStack, NULL);

  // Reading the map would put the mirror's address in memory, so a child does.
  size_t Capacity = 256;
  uintptr_t *Ranges =
      mmap(NULL, Capacity * sizeof(*Ranges), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANON, -1, 0);
  if (!fork())
    describe(Ranges);
  int Status;
  REQUIRE(wait(&Status) > 0 && Status == 0 && Ranges[0]);
  volatile uintptr_t Inverted = -segmentBase();
  for (uintptr_t *R = Ranges; R[0]; R += 2)
    for (uintptr_t At = R[0]; At < R[1]; At += sizeof(At))
      if (reveals(*(uintptr_t *)At, Inverted, ThreadStack)) {
        // Unrelated data can match by chance, but not in three processes.
        if (Argc < 4)
          execl(Argv[0], Argv[0], Argc > 1 ? Argv[1] : "", "again",
                Argc > 2 ? "again" : NULL, NULL);
        fprintf(stderr, "a pointer into the mirror is at 0x%lx\n", At);
        return 1;
      }

  REQUIRE(segmentBase() % 8 == 4);
  printf("%lx\n", segmentBase());
  return 0;
}
