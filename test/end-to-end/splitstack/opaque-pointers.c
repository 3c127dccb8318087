// libc's functions may return twice through a pointer where nothing tells the
// compiler so.
//
// RUN: %clang_plain -O2 %s -o %t && %t
// RUN: %clang_splitstack -O2 %s -o %t && %t
// RUN: %run %t handwritten | FileCheck %s
// RUN: %run %t distant | FileCheck %s
// RUN: %run %t forged | FileCheck %s
// RUN: %clang_splitstack -Os -fPIC -fsanitize-splitstack-isolate %s -o %t && %t
// RUN: %clang_splitstack -O0 -fexceptions -no-pie %s -o %t && %t
// RUN: %run %t handwritten | FileCheck %s
// CHECK: ERROR: Backstop: return-stack-replaced
// CHECK: KILLED BY SIGABRT

#define _GNU_SOURCE
#include "require.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

typedef int Function(void *, void *);

static Function *find(const char *Name) { return dlsym(RTLD_DEFAULT, Name); }

static ucontext_t Buffer, Other;
static void *volatile Target = &Buffer;

// The call of Resume never comes back, and takes the place of the first.
NOINLINE static int countRounds(Function *Save, void *Second,
                                Function *Resume) {
  volatile int Rounds = 0;
  Save(Target, Second);
  if (++Rounds < 3) {
    Resume(Target, (void *)1);
    REQUIRE(!"the jump has come back");
  }
  return Rounds;
}

NOINLINE static int countBelow(int Depth, const char *Save, void *Second,
                               const char *Resume) {
  volatile int Kept = Depth;
  const int Rounds = Depth ? countBelow(Depth - 1, Save, Second, Resume)
                           : countRounds(find(Save), Second, find(Resume));
  return Kept == Depth ? Rounds : 0;
}

NOINLINE static int statusOfChild(Function *Start, Function *End) {
  const pid_t Child = Start(NULL, NULL);
  if (!Child)
    End((void *)7, NULL);
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child);
  return WEXITSTATUS(Status);
}

static void comeBack(void) { setcontext(&Buffer); }

// The runtime does not know this one.
__attribute__((naked)) static int handwritten(void *First, void *Second) {
  __asm__("jmp _setjmp@PLT");
}

// The same code makes both calls, 8 KiB apart.
static Function *volatile Callees[2];
#define CALL_ALIGNED(Callee)                                                   \
  __asm__ volatile(".p2align 13");                                             \
  Callee(Target, (void *)1)

NOINLINE static int jumpFromAfar(void) {
  CALL_ALIGNED(Callees[0]);
  CALL_ALIGNED(Callees[1]);
  __asm__ volatile(".p2align 13");
  return 0;
}

NOINLINE static void forge(Function *Save) {
  Save(Target, NULL);
  Buffer.uc_mcontext.gregs[REG_R14] ^= 16;
  comeBack();
}

int main(int Argc, char **Argv) {
  if (Argc > 1 && !strcmp(Argv[1], "forged"))
    forge(find("getcontext"));
  if (Argc > 1 && !strcmp(Argv[1], "distant")) {
    Callees[0] = handwritten;
    Callees[1] = find("longjmp");
    return jumpFromAfar();
  }
  if (Argc > 1)
    return countRounds(handwritten, NULL, find("longjmp"));

  for (int Depth = 0; Depth < 1000; Depth = 3 * Depth + 1) {
    REQUIRE(countBelow(Depth, "setjmp", NULL, "longjmp") == 3);
    REQUIRE(countBelow(Depth, "_setjmp", NULL, "_longjmp") == 3);
    REQUIRE(countBelow(Depth, "__sigsetjmp", NULL, "siglongjmp") == 3);
    REQUIRE(countBelow(Depth, "getcontext", NULL, "setcontext") == 3);

    static char Stack[64 << 10];
    getcontext(&Other);
    Other.uc_stack = (stack_t){Stack, 0, sizeof(Stack)};
    makecontext(&Other, comeBack, 0);
    REQUIRE(countBelow(Depth, "swapcontext", &Other, "setcontext") == 3);
  }
  REQUIRE(statusOfChild(find("vfork"), find("_exit")) == 7);
}
