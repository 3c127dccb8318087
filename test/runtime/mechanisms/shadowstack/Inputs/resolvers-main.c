// The program for early-resolvers.c.

int countResolved(void);

#ifdef OPEN
#include <dlfcn.h>

int main(int Argc, char **Argv) {
  void *Library = dlopen(Argv[Argc - 1], RTLD_NOW);
  return !Library || ((int (*)(void))dlsym(Library, "countResolved"))() != 5;
}
#else
int main(void) { return countResolved() != 5; }
#endif
