// A protected library with a resolver and an options hook of its own.

#include "split.h"

static double scale(int Factor, double Value) { return Factor * Value; }
static double (*resolveScale(void))(int, double) {
  return descend(2) == 2 ? scale : NULL;
}
static double scaled(int, double) __attribute__((ifunc("resolveScale")));

const char *__backstop_default_options(void) {
  return descend(1) == 1 ? "verbosity=1" : "";
}

// It is still running when the second thread enters the library.
double work(int Factor, double Value) {
  exercise();
  runThread(exerciseThread, NULL);
  return scaled(Factor, Value);
}
