// Under kcfi each kind of indirect call reaches a target of the right type, and
// traps before one of the wrong type. Without kcfi, it reaches both.
//
// RUN: %clang_plain -O2 -fsanitize=kcfi -fPIC -shared -DTARGET=inPlainLibrary %s -o %t.plain.so
// RUN: %clang_splitstack -O2 -fsanitize=kcfi -fPIC -shared -DTARGET=inLibrary %s -o %t.so
// DEFINE: %{test} = %s %t.plain.so %t.so -o %t && %build/bin/backstop-verify %t && %t
// RUN: %clang_splitstack -O2 %{test} unchecked
// RUN: %clang_splitstack -fsanitize=kcfi -O2 -g %{test}
// RUN: %clang_splitstack -fsanitize=kcfi -O0 %isolate %{test}
// RUN: %clang_splitstack -fsanitize=kcfi -Os %isolate=writes -fPIC -fcf-protection %{test}
// RUN: %clang_splitstack -fsanitize=kcfi -O2 %isolate -flto -fsanitize=xom %checks %{test}
// RUN: %clang_splitstack -fsanitize=kcfi,hide-code-pointers,diversify -fsanitize-diversify-seed=1 %checks -O2 %{test}
// RUN: %clang_splitstack -fsanitize=kcfi -O2 -Xclang -mllvm -Xclang -backstop-splitstack-toggles=conservative %{test}

#ifdef TARGET
int TARGET(int Value) { return Value + 1; }
#else

#include <backstop/backstop.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define COUNT(Array) (sizeof(Array) / sizeof(*(Array)))

typedef int Right(int);
typedef int Wrong(unsigned);

Right inPlainLibrary, inLibrary;
static int local(int Value) { return Value + 1; }
BACKSTOP_NO_SPLITSTACK static int excluded(int Value) { return Value + 1; }
__attribute__((section("apart_text"))) int apart(int Value) {
  return Value + 1;
}
static Right *volatile Targets[] = {local, excluded, apart, inLibrary,
                                    inPlainLibrary};

static volatile int Size = 100;

// Each of these gives 42 if it reaches the target.
// NOLINTBEGIN(bugprone-macro-parentheses,*-implicit-pointer-conversion)
#define CALLERS(Type)                                                          \
  KEEP static int plain##Type(void *Target) {                                  \
    return ((Type *)Target)(40) + 1;                                           \
  }                                                                            \
  KEEP static int tail##Type(void *Target) { return ((Type *)Target)(41); }    \
  static Type *Slot##Type;                                                     \
  KEEP int jump##Type(Type **Slot) { return (*Slot)(41); }                     \
  KEEP int call##Type(Type **Slot) { return (*Slot)(40) + 1; }                 \
  static int tailThroughMemory##Type(void *Target) {                           \
    Slot##Type = (Type *)Target;                                               \
    return jump##Type(&Slot##Type);                                            \
  }                                                                            \
  static int throughMemory##Type(void *Target) {                               \
    Slot##Type = (Type *)Target;                                               \
    return call##Type(&Slot##Type);                                            \
  }                                                                            \
  KEEP static int anchored##Type(void *Target) {                               \
    Type *volatile *Buffer = __builtin_alloca(Size);                           \
    *Buffer = (Type *)Target;                                                  \
    return (*Buffer)(40) + 1;                                                  \
  }                                                                            \
  static int (*const Callers##Type[])(void *) = {                              \
      plain##Type, tail##Type, tailThroughMemory##Type, throughMemory##Type,   \
      anchored##Type};
CALLERS(Right)
CALLERS(Wrong)
// NOLINTEND(bugprone-macro-parentheses,*-implicit-pointer-conversion)

// A call with a rare convention goes through a bridge.
#define RARE __attribute__((preserve_none))
RARE static int rare(int Value) { return Value + 1; }
static void *volatile Rare = (void *)rare;
KEEP static int bridgeRight(void *Target) { return ((RARE Right *)Target)(41); }
KEEP static int bridgeWrong(void *Target) { return ((RARE Wrong *)Target)(41); }

static int traps(int (*Caller)(void *), void *Target) {
  if (fork() == 0)
    _exit(Caller(Target));
  int Status = 0;
  wait(&Status);
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGILL)
    return 1;
  return WIFEXITED(Status) && WEXITSTATUS(Status) == 42 ? 0 : -1;
}

int main(int Argc, char **Argv) {
  (void)Argv;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  int IsChecked = Argc == 1;
  int Failures =
      traps(bridgeRight, Rare) || traps(bridgeWrong, Rare) != IsChecked;
  for (size_t T = 0; T != COUNT(Targets); ++T)
    for (size_t C = 0; C != COUNT(CallersRight); ++C)
      if (traps(CallersRight[C], (void *)Targets[T]) ||
          traps(CallersWrong[C], (void *)Targets[T]) != IsChecked) {
        fprintf(stderr, "target %zu, caller %zu\n", T, C);
        ++Failures;
      }
  return Failures;
}
#endif
