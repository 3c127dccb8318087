// host STEP... loads and calls builds of library.c, as its arguments say.
//
//   thread        start a thread that waits for steps
//   1:STEP        have the first such thread take a step; likewise 2:STEP
//   join          end the newest thread

#define _GNU_SOURCE
#include "filter.h"
#include "shadow.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <signal.h>

static struct Worker {
  pthread_t Thread;
  sem_t Go, Done;
  char *Step;
} Workers[4];
static int WorkerCount;
static void *Library;
static uintptr_t Slot;

static void *find(const char *Name) {
  void *Symbol = dlsym(Library, Name);
  REQUIRE(Symbol);
  return Symbol;
}

static void *loaded(void *Handle) {
  if (!Handle)
    fprintf(stderr, "%s\n", dlerror());
  REQUIRE(Handle);
  return Handle;
}

// Maps pages all over the address space, as JavaScript engines do.
static void scatter(void) {
  srand48(1);
  for (int I = 0; I < 1000; ++I) {
    void *Hint = (void *)(lrand48() << 16);
    REQUIRE(mmap(Hint, 1 << 18, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                 0) != MAP_FAILED);
  }
}

static void take(char *Step);

static void *work(void *Argument) {
  struct Worker *Self = Argument;
  while (!sem_wait(&Self->Go) && Self->Step) {
    take(Self->Step);
    sem_post(&Self->Done);
  }
  return NULL;
}

static void take(char *Step) {
  if (Step[1] == ':') {
    struct Worker *Worker = &Workers[Step[0] - '1'];
    Worker->Step = Step + 2;
    sem_post(&Worker->Go);
    sem_wait(&Worker->Done);
  } else if (is(Step, "thread")) {
    struct Worker *Worker = &Workers[WorkerCount++];
    sem_init(&Worker->Go, 0, 0);
    sem_init(&Worker->Done, 0, 0);
    REQUIRE(!pthread_create(&Worker->Thread, NULL, work, Worker));
  } else if (is(Step, "join")) {
    struct Worker *Worker = &Workers[--WorkerCount];
    Worker->Step = NULL;
    sem_post(&Worker->Go);
    REQUIRE(!pthread_join(Worker->Thread, NULL));
  } else if (strncmp(Step, "open=", 5) == 0) {
    Library = loaded(dlopen(Step + 5, RTLD_LAZY));
  } else if (strncmp(Step, "mopen=", 6) == 0) {
    Library = loaded(dlmopen(LM_ID_NEWLM, Step + 6, RTLD_NOW));
  } else if (strncmp(Step, "deep=", 5) == 0) {
    Library = loaded(dlopen(Step + 5, RTLD_LAZY | RTLD_DEEPBIND));
  } else if (is(Step, "settled")) {
    REQUIRE(!((int (*)(void))find("libraryIsPending"))());
  } else if (is(Step, "close")) {
    Dl_info Info;
    void *Code = find("libraryCall");
    REQUIRE(!dlclose(Library) && !dladdr(Code, &Info));
  } else if (is(Step, "exercise")) {
    ((void (*)(void))find("libraryExercise"))();
  } else if (is(Step, "signal")) {
    signal(SIGUSR1, (void (*)(int))find("libraryExercise"));
    raise(SIGUSR1);
  } else if (is(Step, "callback")) {
    ((void (*)(void (*)(void)))find("libraryCall"))(exercise);
  } else if (is(Step, "spawned")) {
    ((void (*)(void *))find("spawnerRun"))(find("libraryExercise"));
  } else if (is(Step, "sum")) {
    double (*Sum)(long, long, long, long, long, long, double, double,
                  long double) = find("librarySum");
    REQUIRE(Sum(1, 2, 3, 4, 5, 6, 0.5, 8, 0.25L) == 95.25);
    REQUIRE(((int (*)(void))find("libraryResolved"))() == 1);
  } else if (is(Step, "descend")) {
    Slot = slotOf((uintptr_t)((void *(*)(void))find("libraryDescend"))());
    REQUIRE(residentBelow(Slot) >= 50);
  } else if (is(Step, "released")) {
    REQUIRE(isReleased(Slot));
  } else if (is(Step, "base")) {
    static uintptr_t First;
    First = First ? First : segmentBase();
    REQUIRE(First && segmentBase() == First);
  } else if (is(Step, "scatter")) {
    scatter();
  } else if (is(Step, "lock-future")) {
    REQUIRE(!mlockall(MCL_FUTURE));
  } else if (is(Step, "lock-current")) {
    REQUIRE(!mlockall(MCL_CURRENT));
  } else if (is(Step, "small")) {
    REQUIRE(statusField("VmHWM:") < 64 << 10);
  } else if (is(Step, "clear-gs")) {
    syscall(SYS_arch_prctl, ARCH_SET_GS, 0L);
  } else if (is(Step, "seccomp")) {
    INSTALL_FILTER(ALLOW(futex), ALLOW(rt_sigprocmask), ALLOW(madvise),
                   ALLOW(write), ALLOW(mmap), ALLOW(munmap), ALLOW(prlimit64),
                   ALLOW(exit), ALLOW(exit_group),
                   DECIDE(SECCOMP_RET_KILL_PROCESS));
  } else if (is(Step, "use-all-keys")) {
    for (pthread_key_t Key; !pthread_key_create(&Key, NULL);)
      ;
  } else if (is(Step, "take-gs")) {
    syscall(SYS_arch_prctl, ARCH_SET_GS, 0x1234000L);
  } else {
    REQUIRE(!"a known step");
  }
}

int main(int Argc, char **Argv) {
  for (int I = 1; I < Argc; ++I)
    take(Argv[I]);
  while (WorkerCount)
    take("join");
  return 0;
}
