// Guards that are mappings thin out, with one warning, and leave half of
// vm.max_map_count to the program. Large objects keep theirs.
//
// REQUIRES: default-map-count
// RUN: %compile
// DEFINE: %{mprotect} = %fg:heap_guard_markers=0:freeguard_guard_percent=50
// RUN: %{mprotect} %t grow | FileCheck %s --implicit-check-not=WARNING
// CHECK:      first: 10000 guards
// CHECK-NEXT: WARNING: {{.*}} fewer guard pages from here on: they have nearly used up their half of vm.max_map_count
// CHECK:      last: {{[1-9][0-9][0-9]?}} guards
// CHECK-NEXT: EXITED WITH 0
//
// Markers do not thin out.
// RUN: %if guard-markers %{ %fg:freeguard_guard_percent=50 %t grow \
// RUN:   | FileCheck %s --check-prefix=MARKERS --implicit-check-not=WARNING %}
// MARKERS:      last: 10000 guards
// MARKERS-NEXT: EXITED WITH 0
//
// The heap goes on working when the program has taken every mapping.
// RUN: %{mprotect} %t crowded | FileCheck %s --check-prefix=CROWDED --implicit-check-not=WARNING
// CROWDED:      WARNING: {{.*}} fewer guard pages from here on: the process has reached vm.max_map_count
// CROWDED-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

// With its canary an object fills four pages, and each is to have a guard. A
// power of two has its own class from the start.
enum { MapLimit = 65530, Batch = 10000, Size = 4 * PAGE - 8 };

static void allocateBatch(const char *Name) {
  int Guards = 0;
  for (int I = 0; I < Batch; ++I) {
    uintptr_t Start = (uintptr_t)malloc(Size);
    REQUIRE(Start);
    Guards += !isReadable(Start + 4 * PAGE);
  }
  dprintf(STDOUT_FILENO, "%s: %d guards\n", Name, Guards);
}

static void grow(void) {
  allocateBatch("first");
  allocateBatch("second");
  allocateBatch("last");
  REQUIRE(countMappings() < MapLimit / 2);
  uintptr_t Large = (uintptr_t)malloc(2 * MIB);
  REQUIRE(Large && !isReadable(Large - 1) && !isReadable(Large + 2 * MIB));
}

static void crowd(void) {
  destroy(create(100, 1));
  // Neighbours that differ in protection stay separate mappings.
  for (int Protection = PROT_NONE;
       mmap(NULL, PAGE, Protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
       MAP_FAILED;)
    Protection ^= PROT_READ;
  for (int I = 0; I < 100; ++I)
    verify(create(100, I));
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (strcmp(Argv[1], "grow") == 0)
    grow();
  else
    crowd();
}
