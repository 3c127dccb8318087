// A library's ifunc resolver runs before the executable is relocated, and may
// call the functions that the executable interposes.
//
// RUN: %clang_plain -O1 -fPIC -fno-plt -shared -DLIBRARY %s -o %t.so
// RUN: %clang_plain %s %t.so -o %t && %t
// RUN: %clang_shadowstack %s %t.so -o %t && %t
// RUN: %clang_shadowstack %s %t.so -no-pie -fuse-ld=lld -o %t && %t
// RUN: %clang_splitstack %s %t.so -o %t && %t

#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifdef LIBRARY

static volatile int Successes;

static void count(int Signal) { ++Successes; }
static int successes(void) { return Successes; }

static int (*resolve(void))(void) {
  const int Flags = MAP_PRIVATE | MAP_ANONYMOUS;
  Successes += !munmap(mmap(NULL, 1 << 16, PROT_READ, Flags, -1, 0), 1 << 16);
  Successes += mmap(NULL, 0, PROT_READ, Flags, -1, 0) == MAP_FAILED;
  sigset_t Mask;
  Successes += !sigprocmask(SIG_BLOCK, NULL, &Mask);
  Successes += !setrlimit(RLIMIT_AS, &(struct rlimit){1L << 32, 1L << 32});
  Successes += signal(SIGUSR1, count) == SIG_DFL;
  struct sigaction Action;
  Successes += !sigaction(SIGUSR1, NULL, &Action) && Action.sa_handler == count;
  return successes;
}

static int resolved(void) __attribute__((ifunc("resolve")));
int countSuccesses(void) { return resolved(); }

#else

int countSuccesses(void);

int main(void) { return raise(SIGUSR1) || countSuccesses() != 7; }

#endif
