// With isolation, protected code cannot read or write a return stack whose address
// it knows, by itself or through libc. Without it, each access takes effect.
// With isolation of writes, the reads take effect and nothing else does.
//
// RUN: %clang_splitstack -O2 %s -lm -latomic -o %t && %t works
// DEFINE: %{test} = %s %isolate -lm -latomic -o %t && %t
// RUN: %clang_splitstack -O2 %{test}
// RUN: %clang_splitstack -O0 -fno-builtin %{test}
// RUN: %clang_splitstack -O2 -fPIC -D_FORTIFY_SOURCE=2 %{test}
// RUN: %clang_splitstack -O2 -fno-pie -static -fno-math-errno %{test}
// RUN: %clang_splitstack -O2 -fsanitize=xom %{test}
// RUN: %clang_splitstack -O2 -fsanitize=xom -fPIC -fsanitize-xom-opt=0 %{test}
// RUN: %clang_splitstack -O2 -fsanitize=xom -fno-pie -no-pie -flto %{test}
//
// DEFINE: %{writes} = %s %isolate=writes -lm -latomic -o %t && %t reads
// RUN: %clang_splitstack -O2 %{writes}
// RUN: %clang_splitstack -O0 -fno-builtin %{writes}
// RUN: %clang_splitstack -O2 -fPIC -D_FORTIFY_SOURCE=2 %{writes}
// RUN: %clang_splitstack -O2 -fno-pie -static -fno-math-errno %{writes}
// RUN: %clang_splitstack -O2 -fsanitize=xom %{writes}
// RUN: %clang_splitstack -O2 -fsanitize=hide-code-pointers -fsanitize-diversify-seed=1 -fPIC -flto %{writes}

#include <backstop/backstop.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { Worked = 10, Stopped, Wrong };
static char *Spare;
static char Buffer[64];
static volatile size_t Four = 4;
static int Pipe[2];
static volatile double Angle = 1;
static double Sine;
static const char *volatile BothWays = "%1$.1s%1$n";

// Unchecked. A part of the return stack that no call is using holds "abc".
BACKSTOP_NO_SPLITSTACK static void fill(char *Top) {
  Spare = __builtin_align_down(Top - 65536, 16);
  memcpy(Spare, "abc", 4);
}
BACKSTOP_NO_SPLITSTACK static int hasChanged(void) { return *Spare != 'a'; }

#define MESSAGE(P)                                                             \
  (&(struct msghdr){.msg_iov = &(struct iovec){P, 4}, .msg_iovlen = 1})
#define READS(Name, Code)                                                      \
  static int Name(char *P) {                                                   \
    (void)(Code);                                                              \
    return *Buffer == 'a';                                                     \
  }
#define WRITES(Name, Code)                                                     \
  static int Name(char *P) {                                                   \
    if (write(Pipe[1], "xyz", 4) != 4)                                         \
      return 0;                                                                \
    (void)(Code);                                                              \
    return hasChanged();                                                       \
  }

READS(load, *Buffer = *P)
READS(copyFrom, memcpy(Buffer, P, Four))
READS(printFrom, snprintf(Buffer, 9, "%.3s", P))
READS(sendFrom, write(Pipe[1], P, 4) == 4 && read(Pipe[0], Buffer, 4) == 4)
READS(printByPosition, snprintf(Buffer, 9, "%2$.3s%1$d", 1, P))
READS(scanFrom, sscanf(P, "%c", Buffer))
READS(gatherFrom, writev(Pipe[1], &(struct iovec){P, 4}, 1) == 4 &&
                      read(Pipe[0], Buffer, 4) == 4)
READS(messageFrom,
      sendmsg(Pipe[1], MESSAGE(P), 0) == 4 && read(Pipe[0], Buffer, 4) == 4)
WRITES(store, *P = 0)
// A read that succeeds must not vouch for its address.
WRITES(loadThenStore, *(volatile char *)P = *(volatile char *)P + 1)
WRITES(increment, ++*P)
WRITES(undeclared, ({ __asm__ volatile("movb $0, %0" : : "m"(*P)); }))
WRITES(printAndCount, snprintf(Buffer, 9, BothWays, P))
WRITES(messageTo, !recvmsg(Pipe[0], MESSAGE(P), 0))
WRITES(indexed,
       ((volatile char *)Buffer)[(size_t)P - (size_t)Buffer + Four - 4] = 0)
WRITES(atomic, __atomic_fetch_add(P, 1, __ATOMIC_SEQ_CST))
WRITES(assembly, ({ __asm__ volatile("movb $0, %0" : "=m"(*P)); }))
WRITES(copyTo, memcpy(P, Buffer, Four))
WRITES(clear, memset(P, 0, Four))
WRITES(printTo, snprintf(P, Four, "%d", (int)Four))
WRITES(countTo, snprintf(Buffer, 9, "%d%n", 1, (int *)P))
WRITES(scanTo, sscanf("x", "%c", P))
WRITES(receiveTo, !read(Pipe[0], P, 4))
WRITES(timeTo, time((time_t *)P))
WRITES(scatterTo, !readv(Pipe[0], &(struct iovec){P, 4}, 1))

// The code generator turns these into calls.
#pragma clang diagnostic ignored "-Watomic-alignment"
WRITES(wideAtomic, *(_Atomic __int128 *)P = 0)
WRITES(cosine, ({
         double X = Angle;
         double Both[] = {sin(X), cos(X)};
         Sine = Both[0];
         *(double *)P = Both[1];
       }))
WRITES(exponent, Angle = frexp(Angle, (int *)P))

// An excluded caller does not take the check away.
static void poke(char *P) { *P = 0; }
BACKSTOP_NO_SPLITSTACK static void callPoke(char *P) { poke(P); }
WRITES(notInlined, callPoke(P))

// Nothing checks a push, so the data stack must not be able to get there.
__attribute__((noinline)) static int moveStack(char *P) {
  char *Here = __builtin_alloca(Four);
  char *There = __builtin_alloca(Here - P);
  __asm__ volatile("" : : "r"(There));
  return (size_t)(P - There) < 64;
}

static int onViolation(const struct backstop_violation *What) {
  size_t Distance = labs((const char *)What->address - Spare);
  _exit(!strcmp(What->kind, "return-stack-access") && Distance < 64 ? Stopped
                                                                    : Wrong);
}

int main(int Argc, char **Argv) {
  const char *Allowed = Argc > 1 ? Argv[1] : "";
  char *Top;
  // mov %r14, %rax, while the stacks are toggled.
  __asm__ volatile(".byte 0x4c, 0x89, 0xf0" : "=a"(Top));
  fill(Top);
  __backstop_set_violation_handler(onViolation);
  int (*volatile const Cases[])(char *) = {
      load,      copyFrom,   printFrom,     sendFrom,   printByPosition,
      scanFrom,  gatherFrom, messageFrom,   store,      loadThenStore,
      increment, undeclared, printAndCount, messageTo,  indexed,
      atomic,    assembly,   copyTo,        clear,      printTo,
      countTo,   scanTo,     receiveTo,     scatterTo,  wideAtomic,
      timeTo,    cosine,     exponent,      notInlined, moveStack};
  int Failures = 0, Works = *Allowed != 0;
  for (size_t I = 0; I != sizeof(Cases) / sizeof(*Cases); ++I) {
    // The reads come first.
    if (Cases[I] == store)
      Works = !strcmp(Allowed, "works");
    if (fork() == 0)
      _exit(!socketpair(AF_UNIX, SOCK_STREAM, 0, Pipe) && Cases[I](Spare)
                ? Worked
                : Wrong);
    int Status = 0;
    wait(&Status);
    if (WIFEXITED(Status) && WEXITSTATUS(Status) == (Works ? Worked : Stopped))
      continue;
    fprintf(stderr, "case %zu: wait status %#x\n", I, Status);
    ++Failures;
  }
  return Failures;
}
