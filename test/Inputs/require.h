// An assertion that neither raises a signal nor runs the exit handlers.

#ifndef BACKSTOP_TEST_REQUIRE_H
#define BACKSTOP_TEST_REQUIRE_H

#include <stdio.h>
#include <unistd.h>

#define REQUIRE(Condition)                                                     \
  do {                                                                         \
    if (!(Condition)) {                                                        \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #Condition);  \
      _exit(3);                                                                \
    }                                                                          \
  } while (0)

#endif // BACKSTOP_TEST_REQUIRE_H
