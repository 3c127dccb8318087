// Hundreds of libraries load together, each with a copy of the runtime and with
// thread-local data of its own. Threads that reuse a descriptor are set up anew,
// also after those libraries have gone and in a child of fork.
//
// RUN: rm -rf %t && mkdir %t && cd %t && %clang_plain -O1 %s -o host
// DEFINE: %{library} = -O1 -fPIC -shared -DOWN_STORAGE %S/Inputs/work.c -o work.so
// DEFINE: %{copy} = sh -c 'tee $(seq -f %%g.so 300) < work.so > /dev/null'
// RUN: %clang_plain %{library} && %{copy} && %hijacked ./host
// RUN: %clang_shadowstack -static-libsan %{library} -s && %{copy} && %caught ./host
// RUN: %clang_splitstack -static-libsan %{library} -s && %{copy} && %immune ./host
// RUN: rm *.so

#include "../../mechanisms/shadowstack/Inputs/exercise.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <sys/wait.h>

enum { Count = 300 };

static void *Libraries[Count];
static int Loaded;
static sem_t Go, Done;

static void *callAll(void *Argument) {
  for (int I = 0; I < Loaded; ++I) {
    long (*Work)(long, void *) = dlsym(Libraries[I], "workAtDepth");
    char *(*Storage)(void) = dlsym(Libraries[I], "workStorage");
    REQUIRE(Work(20, NULL) == 20 && ++*Storage() == 1);
  }
  return Argument;
}

static void load(int Wanted) {
  for (; Loaded < Wanted; ++Loaded) {
    char Name[32];
    snprintf(Name, sizeof(Name), "./%d.so", Loaded + 1);
    REQUIRE((Libraries[Loaded] = dlopen(Name, RTLD_NOW)));
  }
}

static void *callAndWait(void *Argument) {
  callAll(NULL);
  sem_post(&Done);
  sem_wait(&Go);
  return Argument;
}

static void *loadAndWait(void *Wanted) {
  load((int)(long)Wanted);
  return callAndWait(NULL);
}

static pthread_t startLoader(long Wanted) {
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, loadAndWait, (void *)Wanted));
  sem_wait(&Done);
  return Thread;
}

// Until its last line this thread never enters a library, so it has no base to
// pass on.
int main(void) {
  sem_init(&Go, 0, 0);
  sem_init(&Done, 0, 0);
  pthread_t Loader = startLoader(Count);
  int Status;
  if (!fork()) {
    runThread(callAll, NULL);
    _exit(0);
  }
  REQUIRE(wait(&Status) > 0 && !Status);
  runThread(callAll, NULL);

  while (Loaded)
    REQUIRE(!dlclose(Libraries[--Loaded]));
  sem_post(&Go);
  pthread_join(Loader, NULL);
  startLoader(1);
  runThread(callAll, NULL);
  ((void (*)(void))dlsym(Libraries[0], "workExercise"))();
  return 0;
}
