// Loads a library, runs it and unloads it again and again, and requires that
// the process ends up no larger than it was after the first few times. As
// -DLIBRARY it is that library, and as -DDEPENDENCY one that it needs.

#define _GNU_SOURCE
#include "shadow.h"

#ifdef DEPENDENCY

static void (*Cleanup)(void);

void cleanUpWith(void (*Function)(void)) { Cleanup = Function; }

__attribute__((destructor)) static void finish(void) {
  REQUIRE(descend(2) == 2);
  if (Cleanup)
    Cleanup();
}

#elif defined(LIBRARY)

__attribute__((weak)) void cleanUpWith(void (*Function)(void));

static void work(void) { REQUIRE(descend(2) == 2); }

// The resolver's frames come before the library's constructor.
static int (*volatile Descend)(int) = descend;
static void (*resolve(void))(void) { return Descend(1) ? work : NULL; }
static void resolved(void) __attribute__((ifunc("resolve")));

__attribute__((destructor(101))) static void finish(void) { work(); }

__attribute__((disable_tail_calls)) void plug(void (*Callback)(void)) {
  if (cleanUpWith)
    cleanUpWith(work);
  resolved();
  if (Callback)
    Callback();
}

void attack(void) { exercise(); }

#else

#include <dlfcn.h>
#include <malloc.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

static void (*Plug)(void (*)(void));
static sem_t Asked, Done;
static jmp_buf Escape;

static void escape(void) { longjmp(Escape, 1); }
static void callPlug(void) { Plug(NULL); }

// Outlives every library, and leaves each by a jump.
static void *serve(void *Argument) {
  while (!sem_wait(&Asked)) {
    if (!setjmp(Escape))
      Plug(escape);
    sem_post(&Done);
  }
  return Argument;
}

static void *visit(void *Argument) {
  callPlug();
  return Argument;
}

static void runOnFibre(void) {
  static char Stack[1 << 16];
  ucontext_t Fibre, Back;
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = sizeof(Stack)};
  Fibre.uc_link = &Back;
  makecontext(&Fibre, callPlug, 0);
  swapcontext(&Back, &Fibre);
}

static void *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  REQUIRE(Library);
  Plug = dlsym(Library, "plug");
  return Library;
}

static void cycle(const char *Path) {
  void *Library = load(Path);
  callPlug();
  runOnFibre();
  sem_post(&Asked);
  sem_wait(&Done);
  runThread(visit, NULL);
  dlclose(Library);
}

typedef struct {
  long AddressSpace, Heap, Key, Descriptor;
} Usage;

static Usage measure(void) {
  pthread_key_t Key;
  REQUIRE(!pthread_key_create(&Key, NULL) && !pthread_key_delete(Key));
  int Descriptor = dup(STDOUT_FILENO);
  close(Descriptor);
  return (Usage){statusField("VmSize:"), (long)mallinfo2().uordblks, Key,
                 Descriptor};
}

static void requireNoDanglingHandler(void) {
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    void *Action[4];
    Dl_info Owner;
    REQUIRE(!syscall(SYS_rt_sigaction, Signal, NULL, Action, sizeof(long)));
    REQUIRE((uintptr_t)Action[0] <= 1 || dladdr(Action[0], &Owner));
  }
}

static void sleepInLibrary(void) {
  sem_post(&Done);
  sem_wait(&Asked);
}

static void *stayInLibrary(void *Argument) {
  Plug(sleepInLibrary);
  return Argument;
}

static pthread_t Lingerer;

static void joinLingerer(void) {
  sem_post(&Asked);
  REQUIRE(!pthread_join(Lingerer, NULL));
}

// A thread is still in the library when a later destructor joins it.
static void linger(const char *Path) {
  void *Library = load(Path);
  REQUIRE(!pthread_create(&Lingerer, NULL, stayInLibrary, NULL));
  sem_wait(&Done);
  void (*CleanUpWith)(void (*)(void)) = dlsym(Library, "cleanUpWith");
  CleanUpWith(joinLingerer);
  dlclose(Library);
}

// reload LIBRARY CYCLES, or reload LIBRARY linger
int main(int Argc, char **Argv) {
  REQUIRE(Argc > 2);
  sem_init(&Asked, 0, 0);
  sem_init(&Done, 0, 0);
  if (is(Argv[2], "linger")) {
    linger(Argv[1]);
  } else {
    pthread_t Server;
    REQUIRE(!pthread_create(&Server, NULL, serve, NULL));
    for (int I = 0; I < 20; ++I)
      cycle(Argv[1]);
    Usage Before = measure();
    for (long Left = strtol(Argv[2], NULL, 10); Left; --Left)
      cycle(Argv[1]);
    Usage After = measure();
    REQUIRE(After.AddressSpace <= Before.AddressSpace + 64);
    REQUIRE(After.Heap <= Before.Heap + 2048);
    REQUIRE(After.Key == Before.Key && After.Descriptor == Before.Descriptor);
  }
  requireNoDanglingHandler();
  void (*Attack)(void) = dlsym(load(Argv[1]), "attack");
  Attack();
  return 0;
}

#endif
