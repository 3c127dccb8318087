// Ways to look at Oscar's heap from outside. Include it first.

#ifndef BACKSTOP_TEST_OSCAR_PROBE_H
#define BACKSTOP_TEST_OSCAR_PROBE_H

#define _GNU_SOURCE
#include "../../freeguard/Inputs/probe.h"

#include <malloc.h>
#include <signal.h>

#define LENGTH(Array) (sizeof(Array) / sizeof(*(Array)))

// One for each way in which an object is stored.
static const size_t Sizes[] = {24, 700, 3000, 12000, 40000, 300000};
enum { SizeCount = LENGTH(Sizes) };

static inline int is(const char *Left, const char *Right) {
  return strcmp(Left, Right) == 0;
}

static inline int faults(const void *Address) {
  return !isReadable((uintptr_t)Address);
}

static inline char peek(const void *Address) {
  return *(const volatile char *)Address;
}

static inline size_t pageTableBytes(void) {
  return procBytes("/proc/self/status", "\nVmPTE:");
}

static inline int awaitStatus(pid_t Child) {
  int Status;
  REQUIRE(Child > 0 && waitpid(Child, &Status, 0) == Child);
  return Status;
}

static inline void makeMappings(size_t Pairs) {
  char *Pages = mmap(NULL, 2 * Pairs * PAGE, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t I = 0; I < Pairs; ++I)
    REQUIRE(mprotect(Pages + 2 * I * PAGE, PAGE, PROT_READ) == 0);
}

#endif // BACKSTOP_TEST_OSCAR_PROBE_H
