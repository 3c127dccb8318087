// Assertions that no flag removes and no optimiser decides.

#ifndef BACKSTOP_TEST_EXPECT_H
#define BACKSTOP_TEST_EXPECT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(Condition)                                                      \
  ((Condition)                                                                 \
       ? (void)0                                                               \
       : (fprintf(stderr, "line %d: %s\n", __LINE__, #Condition), _Exit(1)))

/// More than any machine can map.
#define TOO_MUCH ((size_t)1 << 60)

static inline int isAligned(const void *Object, size_t Alignment) {
  volatile uintptr_t Address = (uintptr_t)Object;
  return Address && Address % Alignment == 0;
}

#endif // BACKSTOP_TEST_EXPECT_H
