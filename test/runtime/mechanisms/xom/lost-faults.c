// Assembly first reads its constants where no fault can reach the runtime. The
// rest of the code stays hidden.
//
// RUN: %clang_plain -O1 -DSUSPEND %s -o %t && %t
// RUN: %clang_xom -O1 -DSUSPEND %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -DSUSPEND -static %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -DTIMER -fuse-ld=lld %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -DTIMER -fsanitize=shadowstack %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -DDISPLACE %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_plain -w -fPIC -shared -DLIBRARY %s -o %t.so
// RUN: %clang_xom -O1 -DOPEN='"%t.so"' %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -DHANDLE %s -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 %s -o %t && %t %if pkeys %{ keys %}

#include "Inputs/code.h"

#include <dlfcn.h>
#include <signal.h>
#include <time.h>

#ifdef LIBRARY
__attribute__((constructor)) static void block(void) { sighold(SIGSEGV); }
#else

// One constant is short and looks much like padding. The other comes last.
// clang-format off
__asm__(".pushsection constants, \"ax\", @progbits\n"
        "Distant: .cfi_startproc; .fill 12288, 1, 0xcc; .cfi_endproc\n"
        "Short: .byte 0x40, 0x80\n"
        "readConstants: .cfi_startproc\n"
        "movzbl Short(%rip), %eax; addb Last(%rip), %al; ret\n"
        ".fill 4096, 1, 0xcc\n"
        ".cfi_endproc\n"
        "Last: .fill 16, 1, 7\n"
        ".popsection");
// clang-format on
extern const char Distant[] __attribute__((visibility("hidden")));
__attribute__((visibility("hidden"))) int readConstants(void);

static int Hides;

static void check(void) {
  REQUIRE(readConstants() == 0x47 && isReadable(Distant + 4096) != Hides);
  _exit(0);
}

static void onSignal(int Signal) { check(); }
static void onTimer(union sigval Value) { check(); }

int main(int Argc, char **Argv) {
  Hides = Argc > 1;
  sigset_t Mask;
  sigemptyset(&Mask);
#if defined(SUSPEND)
  signal(SIGUSR1, onSignal);
  sigaddset(&Mask, SIGUSR1);
  sigprocmask(SIG_BLOCK, &Mask, NULL);
  raise(SIGUSR1);
  sigfillset(&Mask);
  sigdelset(&Mask, SIGUSR1);
  sigsuspend(&Mask);
#elif defined(TIMER)
  struct sigevent Event = {.sigev_notify = SIGEV_THREAD};
  Event.sigev_notify_function = onTimer;
  timer_t Timer;
  REQUIRE(!timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  timer_settime(Timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
  pause();
#elif defined(DISPLACE)
  ssignal(SIGSEGV, _exit);
  check();
#elif defined(OPEN)
  REQUIRE(dlopen(OPEN, RTLD_NOW));
  check();
#elif defined(HANDLE)
  signal(SIGSEGV, onSignal);
  sigaddset(&Mask, SIGSTKFLT);
  sigprocmask(SIG_BLOCK, &Mask, NULL);
  raise(SIGSEGV);
#else
  sigaddset(&Mask, SIGSEGV);
  sigprocmask(SIG_BLOCK, &Mask, NULL);
  check();
#endif
  return 1;
}
#endif
