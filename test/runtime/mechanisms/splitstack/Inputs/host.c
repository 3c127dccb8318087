// An unprotected host. Each library named gets a thread that is older than any
// of them, loads it in its turn, and then calls them all.

#include "split.h"

#include <dlfcn.h>

static pthread_barrier_t Turn;
static char **Paths;
static long Count;
static double (*Work[2])(int, double);

static void *run(void *Argument) {
  for (long I = 0; I < Count; ++I) {
    pthread_barrier_wait(&Turn);
    if (I == (long)Argument) {
      void *Library = dlopen(Paths[I], RTLD_NOW);
      REQUIRE(Library);
      Work[I] = (double (*)(int, double))dlsym(Library, "work");
    }
  }
  pthread_barrier_wait(&Turn);
  for (long I = 0; I < Count; ++I)
    REQUIRE(Work[I](3, 1.5) == 4.5);
  return NULL;
}

int main(int Argc, char **Argv) {
  Paths = Argv + 1;
  Count = Argc - 1;
  pthread_t Threads[2];
  pthread_barrier_init(&Turn, NULL, Count + 1);
  for (long I = 0; I < Count; ++I)
    REQUIRE(!pthread_create(&Threads[I], NULL, run, (void *)I));
  run((void *)-1);
  for (long I = 0; I < Count; ++I)
    pthread_join(Threads[I], NULL);
}
