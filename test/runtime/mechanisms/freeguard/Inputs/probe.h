// Ways to look at the heap from outside.

#ifndef BACKSTOP_TEST_FREEGUARD_PROBE_H
#define BACKSTOP_TEST_FREEGUARD_PROBE_H

#include "../../../services/heap/Inputs/exercise.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#define PAGE (4 * KIB)

static inline uintptr_t pageOf(uintptr_t Address) { return Address & -PAGE; }

// The kernel reads the set before it rejects the operation.
static inline int isReadable(uintptr_t Address) {
  return syscall(SYS_rt_sigprocmask, -1, pageOf(Address), NULL, 8) == -1 &&
         errno == EINVAL;
}

static inline int isMapped(uintptr_t Address) {
  return msync((void *)pageOf(Address), PAGE, MS_ASYNC) == 0;
}

static inline int compareAddresses(const void *Left, const void *Right) {
  uintptr_t A = *(const uintptr_t *)Left, B = *(const uintptr_t *)Right;
  return (A > B) - (A < B);
}

static inline void say(const char *Line) {
  dprintf(STDOUT_FILENO, "%s\n", Line);
}

// Low and High are percentages.
static inline void requireRate(size_t Count, size_t Total, const char *Low,
                               const char *High) {
  double Percent = 100.0 * (double)Count / (double)Total;
  fprintf(stderr, "%zu of %zu: %.2f%%\n", Count, Total, Percent);
  REQUIRE(strtod(Low, NULL) <= Percent && Percent <= strtod(High, NULL));
}

#endif // BACKSTOP_TEST_FREEGUARD_PROBE_H
