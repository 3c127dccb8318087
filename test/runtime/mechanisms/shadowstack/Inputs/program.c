// Exercises the main stack, or with an argument a new thread's.

#include "exercise.h"

int main(int Argc, char **Argv) {
  (void)Argv;
  if (Argc > 1)
    runThread(exerciseThread, NULL);
  else
    exercise();
  return 0;
}
