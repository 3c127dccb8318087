// The program's own faults behave as they do without Backstop, and its handler
// does not displace the report.
//
// REQUIRES: pkeys
// RUN: %clang_plain -I%root/runtime/include %s -o %t && %run %t | FileCheck %s --check-prefix=CONTROL
// RUN: %clang_xom %pkeys -c %s -o %t.o
// RUN: %clang_xom %pkeys %t.o -static -o %t && %run %t | FileCheck %s
// RUN: %clang_xom %pkeys %t.o -o %t && %run %t | FileCheck %s
// RUN: %clang_xom %pkeys -fsanitize=null %t.o -o %t
// RUN: %run UBSAN_OPTIONS=handle_segv=0 %t | FileCheck %s
// CONTROL: read C
// CHECK:   stopped by a protection key
// CHECK:   KILLED BY SIGABRT

#include "Inputs/code.h"

#include <backstop/backstop.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static char *Page, Alternate[65536];
static sigjmp_buf Escape;
static sigset_t Blocked;
static siginfo_t Seen;
static int OnAlternate;

static void note(int Signal, siginfo_t *Info, void *Context) {
  char Local;
  OnAlternate = (size_t)(&Local - Alternate) < sizeof(Alternate);
  Seen = *Info;
  sigprocmask(SIG_BLOCK, NULL, &Blocked);
  siglongjmp(Escape, 1);
}

// NOLINTNEXTLINE(bugprone-signal-handler): it is a bare system call.
static void repair(int Signal) { mprotect(Page, 1, PROT_READ); }

static void writeTo(const char *Address, int Flags) {
  struct sigaction Action = {.sa_sigaction = note, .sa_flags = Flags}, Now;
  sigaddset(&Action.sa_mask, SIGUSR1);
  REQUIRE(!sigaction(SIGSEGV, &Action, NULL));
  REQUIRE(!sigaction(SIGSEGV, NULL, &Now) && Now.sa_sigaction == note);
  REQUIRE((Now.sa_flags & ~0x04000000) == Flags); // SA_RESTORER
  if (!sigsetjmp(Escape, 1))
    *(volatile char *)Address = 0;
  REQUIRE(Seen.si_addr == Address && Seen.si_code == SEGV_ACCERR);
  REQUIRE(sigismember(&Blocked, SIGUSR1) && !sigismember(&Blocked, SIGUSR2));
  REQUIRE(sigismember(&Blocked, SIGSEGV) == !(Flags & SA_NODEFER));
  REQUIRE(OnAlternate == !!(Flags & SA_ONSTACK));
  REQUIRE((signal(SIGSEGV, SIG_DFL) == SIG_DFL) == !!(Flags & SA_RESETHAND));
}

static int diesOf(sighandler_t Action, int IsSent) {
  if (!fork()) {
    signal(SIGSEGV, Action);
    _exit(IsSent ? raise(SIGSEGV) : readByte(Page));
  }
  int Status;
  wait(&Status);
  return WIFSIGNALED(Status) && WTERMSIG(Status) == SIGSEGV;
}

#ifdef __SANITIZE_XOM__
static int allow(const struct backstop_violation *What) {
  return BACKSTOP_ALLOW_READ;
}

static int WasOpen;

static void makeWritable(int Signal) {
  WasOpen |= isReadable(Code);
  mprotect(Page, 1, PROT_READ | PROT_WRITE);
}

// The instruction that may read code has a fault of its own.
static void faultDuringStep(void) {
  __backstop_set_violation_handler(allow);
  signal(SIGSEGV, makeWritable);
  const char *From = Code;
  char *To = Page;
  __asm__ volatile("movsb" : "+S"(From), "+D"(To)::"memory");
  sigprocmask(SIG_BLOCK, NULL, &Blocked);
  REQUIRE(*Page == 'C' && !WasOpen && !isReadable(Code));
  REQUIRE(!sigismember(&Blocked, SIGINT));
  __backstop_set_violation_handler(NULL);
}
#endif

int main(void) {
  Page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaltstack(&(stack_t){.ss_sp = Alternate, .ss_size = sizeof(Alternate)}, 0);
  REQUIRE(signal(SIGSEGV, SIG_DFL) == SIG_DFL);
  REQUIRE(diesOf(SIG_DFL, 0) && diesOf(SIG_DFL, 1));
  REQUIRE(diesOf(SIG_IGN, 0) && !diesOf(SIG_IGN, 1));

  writeTo(Page, SA_SIGINFO);
  writeTo(Page, SA_SIGINFO | SA_ONSTACK | SA_NODEFER);
  writeTo(Page, SA_SIGINFO | SA_RESETHAND);
  writeTo(Code, SA_SIGINFO);

  struct sigaction Full = {.sa_handler = repair};
  sigfillset(&Full.sa_mask);
  REQUIRE(!sigaction(SIGUSR1, &Full, NULL) && !sigaction(SIGUSR1, NULL, &Full));
  REQUIRE(sigismember(&Full.sa_mask, SIGSEGV));

  signal(SIGSEGV, repair);
  // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): as Python does.
  if (!vfork()) {
    signal(SIGSEGV, SIG_DFL);
    _exit(0);
  }
  // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions)
  REQUIRE(readByte(Page) == 0);

  REQUIRE(signal(SIGSEGV, SIG_DFL) == repair);
#ifdef __SANITIZE_XOM__
  faultDuringStep();
#endif
  sysv_signal(SIGSEGV, _exit);
  printf("read %c\n", readByte(Code));
}
