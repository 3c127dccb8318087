// Calls traced() six times, directly and through a pointer. Given "entry" or
// "return", it counts those calls with a uprobe on itself.

#include "require.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

enum { Calls = 6, Page = 4096, ProbeFd = 30 };
static volatile char Untouched[Calls * Page];

FRAME int traced(int Index) {
  Untouched[(size_t)Index * Page] = 1;
  return Index + 1;
}

FRAME static int callSixTimes(void) {
  int (*volatile Pointer)(int) = traced;
  int Count = 0;
  while (Count < Calls)
    Count = Pointer(traced(Count));
  return Count;
}

// NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion)
static uint64_t offsetInFile(uintptr_t Address) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  REQUIRE(Maps);
  uintptr_t Start, End, Offset;
  do
    REQUIRE(fscanf(Maps, "%lx-%lx %*s %lx%*[^\n]", &Start, &End, &Offset) == 3);
  while (Address >= End);
  fclose(Maps);
  return Address - Start + Offset;
}

static void setProbe(const char *Program, int AtReturn) {
  struct perf_event_attr Event = {.size = sizeof(Event), .config = AtReturn};
  FILE *Type = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
  REQUIRE(Type && fscanf(Type, "%u", &Event.type) == 1);
  fclose(Type);
  Event.uprobe_path = (uintptr_t)Program;
  Event.probe_offset = offsetInFile((uintptr_t)traced);
#ifdef __CET__
  // Linux does not probe an endbr64, so tracers go past it.
  Event.probe_offset += 4;
#endif
  int Fd = (int)syscall(SYS_perf_event_open, &Event, 0, -1, -1, 0);
  REQUIRE(dup2(Fd, ProbeFd) == ProbeFd);
}
// NOLINTEND(bugprone-unchecked-string-to-number-conversion)

// With "exec", the probe is there before the program has drawn its keys.
int main(int Argc, char **Argv) {
  if (Argc > 1 && strcmp(Argv[1], "inherited") != 0)
    setProbe(Argv[0], !strcmp(Argv[1], "return"));
  if (Argc > 2)
    REQUIRE(!execl(Argv[0], Argv[0], "inherited", NULL));
  REQUIRE(callSixTimes() == Calls);
  uint64_t Hits;
  if (Argc > 1)
    REQUIRE(read(ProbeFd, &Hits, sizeof(Hits)) == sizeof(Hits) &&
            Hits == Calls);
  return 0;
}
