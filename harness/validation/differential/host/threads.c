// Starts threads, and ends them from deep within generated functions.

#include "internal.h"

#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ThreadStackSize = 8 << 20, Rounds = 3 };

typedef void *(*StartRoutine)(void *);

struct ParkedThread {
  pthread_t Thread;
  sem_t HasJob;
  StartRoutine Start;
  struct Job *Job;
};

struct Member {
  struct Job Job;
  sem_t AwaitsCancellation;
  Word Tally;
  int Destructions;
};

static struct ParkedThread Parked[MaxThreads];
static int ParkedCount;

static struct ThreadGroup Plan;
static pthread_key_t Key;

static _Thread_local struct Member *Self;
// The poll that counts this down to zero carries out the plan's ending.
static _Thread_local int UntilEnding;
static _Thread_local int IsForkedChild;

static void waitFor(sem_t *Semaphore) {
  while (sem_wait(Semaphore) != 0) {
  }
}

static pthread_t createThread(StartRoutine Start, void *Argument,
                              const sigset_t *Mask) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, ThreadStackSize);
  pthread_attr_setsigmask_np(&Attributes, Mask);
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, &Attributes, Start, Argument) == 0);
  pthread_attr_destroy(&Attributes);
  return Thread;
}

static void *awaitJob(void *Argument) {
  struct ParkedThread *Thread = Argument;
  waitFor(&Thread->HasJob);
  sigset_t None;
  sigemptyset(&None);
  pthread_sigmask(SIG_SETMASK, &None, NULL);
  return Thread->Start(Thread->Job);
}

void parkThreads(int Count) {
  // A parked thread must not be in a handler when the library is unloaded.
  sigset_t All;
  sigfillset(&All);
  for (; ParkedCount < Count; ++ParkedCount) {
    struct ParkedThread *Thread = &Parked[ParkedCount];
    sem_init(&Thread->HasJob, 0, 0);
    Thread->Thread = createThread(awaitJob, Thread, &All);
  }
}

void startJob(struct Job *Job, int Start) {
  StartRoutine Routine = (StartRoutine)HostServices.Functions[Start];
  if (ParkedCount) {
    struct ParkedThread *Thread = &Parked[--ParkedCount];
    Thread->Start = Routine;
    Thread->Job = Job;
    Job->Thread = Thread->Thread;
    sem_post(&Thread->HasJob);
  } else {
    sigset_t None;
    sigemptyset(&None);
    Job->Thread = createThread(Routine, Job, &None);
  }
}

static _Noreturn void awaitCancellation(void) {
  // A handler that interrupted pause could be cancelled at any instruction.
  changeMask(SIG_BLOCK, SIGALRM);
  sem_post(&Self->AwaitsCancellation);
  for (;;)
    pause();
}

static _Noreturn void workUntilCancelled(void) {
  // NOLINTNEXTLINE(bugprone-*): asynchronous cancellation is under test.
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;)
    warmUp(Plan.Work);
}

// The child returns through the frames that it has inherited.
static void forkAndWait(void) {
  pid_t Child = fork();
  REQUIRE(Child >= 0);
  IsForkedChild = Child == 0;
  if (IsForkedChild)
    return;
  int ChildStatus;
  REQUIRE(waitpid(Child, &ChildStatus, 0) == Child);
  REQUIRE(ChildStatus == 0);
}

static void carryOutEnding(void) {
  if (Plan.Ending == Exits)
    pthread_exit(Self);
  if (Plan.Ending == Cancelled)
    awaitCancellation();
  if (Plan.Ending == Forks)
    forkAndWait();
}

void pollForEnding(void) {
  if (!inBackgroundHandler() && countDown(&UntilEnding))
    carryOutEnding();
}

static void runMember(struct Job *Job) {
  Self = (struct Member *)Job;
  pthread_setspecific(Key, Self);
  for (int Round = 0; Round < Rounds; ++Round)
    warmUp(Plan.Work);
  if (Plan.Ending == CancelledAsynchronously) {
    sem_post(&Self->AwaitsCancellation);
    workUntilCancelled();
  }
  UntilEnding = 1 + Job->Index;
  warmUp(Plan.Work);
  // The work may have polled too seldom.
  while (UntilEnding)
    pollForEnding();
  if (IsForkedChild)
    _exit(0);
}

// Setting the key again makes generated code run in every round of destructors.
void leaveDestructor(void *Value) {
  REQUIRE(Value == Self);
  Self->Tally = ThreadTally;
  if (++Self->Destructions < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(Key, Self);
}

static void joinMember(struct Member *Member) {
  int Cancels =
      Plan.Ending == Cancelled || Plan.Ending == CancelledAsynchronously;
  if (Cancels) {
    waitFor(&Member->AwaitsCancellation);
    // The output is the same without this sleep, but the thread would seldom
    // have left sem_post.
    usleep(50);
    REQUIRE(pthread_cancel(Member->Job.Thread) == 0);
  }
  void *Result;
  REQUIRE(pthread_join(Member->Job.Thread, &Result) == 0);
  REQUIRE(Result == (Cancels ? PTHREAD_CANCELED : Member));
  REQUIRE(Member->Destructions == PTHREAD_DESTRUCTOR_ITERATIONS);
}

void runThreadGroup(const struct ThreadGroup *Wanted) {
  Plan = *Wanted;
  AnyFunction Destructor = HostServices.Functions[Plan.Destructor];
  REQUIRE(pthread_key_create(&Key, (void (*)(void *))Destructor) == 0);
  if (Plan.Background.Source)
    startBackgroundStorm(&Plan.Background);
  struct Member Members[MaxThreads];
  for (int Index = 0; Index < Plan.Threads; ++Index) {
    Members[Index] = (struct Member){.Job = {.Run = runMember, .Index = Index}};
    sem_init(&Members[Index].AwaitsCancellation, 0, 0);
    startJob(&Members[Index].Job, Plan.Start);
  }
  Word Sum = 0;
  for (int Index = 0; Index < Plan.Threads; ++Index) {
    joinMember(&Members[Index]);
    Sum = Sum * 31 + Members[Index].Tally;
  }
  if (Plan.Background.Source)
    stopBackgroundStorm();
  pthread_key_delete(Key);
  dprintf(STDOUT_FILENO, "threads have ended: %016lx\n", Sum);
}
