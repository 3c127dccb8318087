// A call is no read if its block is empty, or if the program has taken one of
// libc's names for a function of its own.
//
// RUN: %clang_plain -O2 -DDEFINITIONS -c %s -o %t.o
// RUN: %clang_xom -O2 %s %t.o -o %t && %t
// RUN: %clang_xom -O0 %checks %s %t.o -o %t && %t

struct Note {
  long Words[4];
};
long warn(struct Note What);
int err(int Number, int (*Then)(int));

#ifdef DEFINITIONS
long warn(struct Note What) { return What.Words[3]; }
int err(int Number, int (*Then)(int)) { return Then(Number); }
#else
static int twice(int Number) { return 2 * Number; }

int main(int Argc, char **Argv) {
  __builtin_memcpy(Argv[0], (const void *)twice, Argc - 1);
  return warn((struct Note){{1, 2, 3, 4}}) != 4 || err(21, twice) != 42;
}
#endif
