// With CLONE_VFORK but not CLONE_VM, the caller waits until the child has exited
// or called exec. The other threads run and allocate meanwhile, and the caller
// handles no signal.
//
// RUN: %compile
// RUN: %strict %t
// RUN: %t

#include "../Inputs/probe.h"

#include <sched.h>

static Object Small;
static int Request[2], Reply[2], Hold[2];
static volatile int *IsChildDone;

static pthread_t Caller;

static void onSignal(int Signal) {
  if (Signal && !*IsChildDone)
    _exit(1);
}

static void *serve(void *Unused) {
  for (char Byte; read(Request[0], &Byte, 1) == 1;) {
    pthread_kill(Caller, SIGUSR1);
    destroy(create(24, 2));
    usleep(2000);
    REQUIRE(write(Reply[1], "", 1) == 1);
  }
  return Unused;
}

static int runChild(void *Execs) {
  alarm(30);
  REQUIRE(write(Request[1], "", 1) == 1 && read(Reply[0], &(char){0}, 1) == 1);
  destroy(Small);
  *IsChildDone = 1;
  // This lasts until the parent, which must be awake by then, closes the pipe.
  if (Execs && dup2(Hold[0], STDIN_FILENO) == 0 && close(Hold[1]) == 0)
    execl("/bin/cat", "cat", NULL);
  _exit(Execs != NULL);
}

enum Way { Clone, CloneCall, Clone3Call, WayCount };

static pid_t makeChild(enum Way How, void *Execs) {
  static char Stack[1 << 16] __attribute__((aligned(16)));
  // The fifth field is the signal.
  static const uint64_t Wanted[8] = {CLONE_VFORK, [4] = SIGCHLD};
  if (How == Clone)
    return clone(runChild, Stack + sizeof(Stack), CLONE_VFORK | SIGCHLD, Execs);
  // Containers often refuse clone3.
  long Child =
      How == Clone3Call ? syscall(SYS_clone3, Wanted, sizeof(Wanted)) : -1;
  if (Child < 0)
    Child = syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
  return Child ? (pid_t)Child : runChild(Execs);
}

int main(void) {
  Caller = pthread_self();
  signal(SIGUSR1, onSignal);
  Small = create(100, 1);
  IsChildDone = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pipe(Request) == 0 && pipe(Reply) == 0);
  pthread_t Server = startThread(serve, NULL);
  for (int I = 0; I < 2 * WayCount; ++I) {
    *IsChildDone = 0;
    REQUIRE(pipe(Hold) == 0);
    const pid_t Child = makeChild(I / 2, I % 2 ? Hold : NULL);
    REQUIRE(*IsChildDone && close(Hold[0]) == 0 && close(Hold[1]) == 0);
    awaitSuccess(Child);
    verify(Small);
  }
  close(Request[1]);
  joinThread(Server);
}
