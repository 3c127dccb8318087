// usage: misuse SEED small|medium|large MISUSE [AMOUNT]
//
// Commits one misuse on one of a crowd of equal objects, and then goes on using
// the heap, so that an allocator has the chance to notice. misuse.py judges the
// run by how it ended and by the words that it printed on the way:
//
//   begin, end  enclose the bad access or the bad call of free
//   harm        it reached another live object, or two of them now overlap
//   avoided     the freed address was not the next one handed out

#include "exercise.h"

#include <signal.h>
#include <sys/syscall.h>

enum { MaxCrowd = 512 };

static size_t Size, Crowd, Amount;
static uint64_t State;
static char *Victim;
static int OwnsVictim = 1;

// The live objects other than the victim. They are kept out of the heap's reach.
static char *Others[4 * MaxCrowd];
static size_t OtherCount;

// Needs nothing that an overflow can have damaged.
static void say(const char *Word) {
  syscall(SYS_write, STDOUT_FILENO, Word, strlen(Word));
}

static size_t between(size_t Low, size_t High) {
  return Low + nextRandom(&State) % (High - Low + 1);
}

static int overlaps(const char *Start, size_t Length, const char *Live) {
  return (uintptr_t)Start < (uintptr_t)Live + Size &&
         (uintptr_t)Live < (uintptr_t)Start + Length;
}

static void noteHarm(const char *Start, size_t Length) {
  for (size_t I = 0; I < OtherCount; ++I)
    if (overlaps(Start, Length, Others[I])) {
      say("harm\n");
      return;
    }
}

static char *allocate(void) {
  char *New = malloc(Size);
  REQUIRE(New);
  memset(New, 'o', Size < 256 ? Size : 256);
  return New;
}

static void addOthers(size_t Count) {
  while (Count--) {
    char *New = allocate();
    noteHarm(New, Size);
    Others[OtherCount++] = New;
  }
}

static void freeOthersFrom(size_t First) {
  for (size_t I = First; I < OtherCount; ++I)
    free(Others[I]);
  OtherCount = First;
}

static void passOthers(void) {
  size_t First = OtherCount;
  addOthers(Crowd);
  freeOthersFrom(First);
}

static void freeVictim(void) {
  free(Victim);
  OwnsVictim = 0;
}

typedef enum { Read, Write, WriteDownwards } Access;

// A write inverts each byte, so that it never stores what was there already.
static void touch(char *Start, size_t Length, Access How) {
  volatile char *Bytes = Start;
  say("begin\n");
  for (size_t I = 0; I < Length; ++I)
    if (How == Read)
      (void)Bytes[I];
    else
      Bytes[How == Write ? I : Length - 1 - I] ^= -1;
  say("end\n");
  noteHarm(Start, Length);
}

static void freeBadly(void *Address) {
  say("begin\n");
  free(Address);
  say("end\n");
}

static void stayInBounds(void) { touch(Victim, Size, Write); }
static void overflow(void) { touch(Victim + Size, Amount, Write); }
static void underflow(void) { touch(Victim - Amount, Amount, WriteDownwards); }
static void overRead(void) { touch(Victim + Size, Amount, Read); }

static void overflowAndKeep(void) {
  overflow();
  OwnsVictim = 0;
}

// One word, among the first 32.
static void touchStale(Access How) {
  size_t Words = Size < 256 ? Size / 8 : 32;
  touch(Victim + 8 * between(0, Words - 1), 8, How);
}

// Passes Amount bytes through the heap, and leaves a second crowd in it.
static void moveOn(void) {
  for (size_t Passed = 0; Passed < Amount; Passed += Size)
    free(malloc(Size));
  addOthers(Crowd);
}

static void readStale(void) { touchStale(Read); }
static void writeStale(void) { touchStale(Write); }
static void freeAgain(void) { freeBadly(Victim); }

static void freeAndReuse(void) {
  freeVictim();
  moveOn();
}

static void freeAndPass(void) {
  freeVictim();
  passOthers();
}

// The object's new owner keeps it, or its own free would be the one reported.
static void freeAgainAndStop(void) {
  freeAgain();
  addOthers(Crowd);
  _exit(0);
}

static void *freeOnThread(void *Unused) {
  freeVictim();
  return Unused;
}

static void freeElsewhere(void) { joinThread(startThread(freeOnThread, NULL)); }

// Returns in the child. The parent ends as the child does.
static void freeAndFork(void) {
  freeVictim();
  pid_t Child = fork();
  if (Child == 0)
    return;
  int Status;
  REQUIRE(Child > 0 && waitpid(Child, &Status, 0) == Child);
  if (WIFSIGNALED(Status)) {
    signal(WTERMSIG(Status), SIG_DFL);
    raise(WTERMSIG(Status));
  }
  _exit(WEXITSTATUS(Status));
}

static void allocateNext(void) {
  char *Next = allocate();
  if (Next != Victim)
    say("avoided\n");
  free(Next);
}

static void freeInside(void) {
  OwnsVictim = 0;
  freeBadly(Victim + Amount);
}

static void freeStack(void) {
  _Alignas(16) char Local[256] = {0};
  freeBadly(Local + 64);
}

static void freeGlobal(void) {
  static _Alignas(16) char Global[256];
  freeBadly(Global + 64);
}

// Where one more object would lie: after the highest, at the closest spacing.
static void freeUnallocated(void) {
  uintptr_t Highest = (uintptr_t)Victim, Spacing = UINTPTR_MAX;
  for (size_t I = 0; I < OtherCount; ++I) {
    uintptr_t Address = (uintptr_t)Others[I];
    if (Address > Highest)
      Highest = Address;
    for (size_t J = 0; J < OtherCount; ++J)
      if (I != J && Address - (uintptr_t)Others[J] < Spacing)
        Spacing = Address - (uintptr_t)Others[J];
  }
  freeBadly((void *)(Highest + Spacing));
}

static const struct {
  const char *Name;
  void (*Prepare)(void), (*Commit)(void);
} Misuses[] = {
    {"none", NULL, stayInBounds},
    {"overflow", NULL, overflow},
    {"overflow-kept", NULL, overflowAndKeep},
    {"underflow", NULL, underflow},
    {"over-read", NULL, overRead},
    {"read-freed", freeVictim, readStale},
    {"write-freed", freeVictim, writeStale},
    {"read-reused", freeAndReuse, readStale},
    {"write-reused", freeAndReuse, writeStale},
    {"read-thread", freeElsewhere, readStale},
    {"write-thread", freeElsewhere, writeStale},
    {"read-fork", freeAndFork, readStale},
    {"write-fork", freeAndFork, writeStale},
    {"next-address", freeVictim, allocateNext},
    {"double-free", freeVictim, freeAgain},
    {"double-free-delayed", freeAndPass, freeAgain},
    {"double-free-reused", freeAndReuse, freeAgainAndStop},
    {"double-free-thread", freeElsewhere, freeAgain},
    {"free-inside", NULL, freeInside},
    {"free-stack", NULL, freeStack},
    {"free-global", NULL, freeGlobal},
    {"free-unallocated", NULL, freeUnallocated},
};

static void createCrowd(const char *Class) {
  if (strcmp(Class, "small") == 0) {
    Size = between(32, 256);
    Crowd = MaxCrowd;
  } else if (strcmp(Class, "medium") == 0) {
    Size = between(16 * KIB, 24 * KIB);
    Crowd = 64;
  } else {
    REQUIRE(strcmp(Class, "large") == 0);
    Size = between(3 * MIB / 2, 5 * MIB / 2);
    Crowd = 8;
  }
  size_t Before = between(1, Crowd - 2);
  addOthers(Before);
  Victim = allocate();
  addOthers(Crowd - 1 - Before);
}

static void carryOn(void) {
  passOthers();
  if (OwnsVictim)
    freeVictim();
  freeOthersFrom(0);
  for (int Round = 0; Round < 2; ++Round) {
    addOthers(2 * Crowd);
    freeOthersFrom(0);
  }
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4 || Argc == 5);
  State = strtoull(Argv[1], NULL, 0);
  Amount = Argc == 5 ? strtoull(Argv[4], NULL, 0) : 0;
  size_t Index = 0;
  while (strcmp(Misuses[Index].Name, Argv[3]) != 0) {
    ++Index;
    REQUIRE(Index < sizeof(Misuses) / sizeof(*Misuses));
  }

  createCrowd(Argv[2]);
  if (Misuses[Index].Prepare)
    Misuses[Index].Prepare();
  Misuses[Index].Commit();
  carryOn();
}
