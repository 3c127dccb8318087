// host ACTION LIBRARY opens a build of library.c.

#include "code.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static pthread_barrier_t Loaded;
static const char *(*LibraryCode)(void);
static char (*LibraryRead)(const char *);

static void *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  REQUIRE(Library);
  LibraryCode = dlsym(Library, "libraryCode");
  LibraryRead = dlsym(Library, "libraryRead");
  return Library;
}

static void *olderThread(void *Unused) {
  pthread_barrier_wait(&Loaded);
  printf("read %c\n", readByte(LibraryCode()));
  return Unused;
}

static void onFault(int Signal) { _exit(42); }

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  if (is(Argv[1], "by-library")) {
    load(Argv[2]);
    REQUIRE(LibraryRead("data") == 'd');
    printf("read %c\n", LibraryRead(LibraryCode()));
  } else if (is(Argv[1], "by-host")) {
    pthread_t Thread;
    pthread_barrier_init(&Loaded, NULL, 2);
    REQUIRE(!pthread_create(&Thread, NULL, olderThread, NULL));
    load(Argv[2]);
    pthread_barrier_wait(&Loaded);
    pthread_join(Thread, NULL);
  } else if (is(Argv[1], "reopen")) {
    // More often than there are keys.
    signal(SIGSEGV, onFault);
    for (int I = 0; I < 40; ++I) {
      void *Library = load(Argv[2]);
      REQUIRE(!isReadable(LibraryCode()));
      REQUIRE(!dlclose(Library));
    }
    raise(SIGSEGV);
  } else {
    load(Argv[2]);
    printf("libc %d, library %d\n", isReadable(dlsym(RTLD_NEXT, "getpid")),
           isReadable(LibraryCode()));
  }
}
