// Isolation stops accesses to the return stacks, by the program and through the
// pointers that libc follows.
//
// RUN: %clang_splitstack -O2 %s -o %t && %run %t overwrite | FileCheck %s --check-prefix=OPEN
// OPEN: HIJACKED
//
// RUN: %clang_splitstack -O2 %isolate %s -o %t
// RUN: %run %t overwrite | FileCheck %s --implicit-check-not=HIJACKED
// CHECK: ERROR: Backstop: return-stack-access on address 0x{{[0-9a-f]+}} at pc 0x{{[0-9a-f]+}} bp {{.*}} sp 0x7f
// CHECK-NEXT: Access to the return stacks in thread T0, stopped by a range check
// CHECK: HINT: no object lies there
// CHECK: SUMMARY: Backstop: return-stack-access
// CHECK: KILLED BY SIGABRT
// RUN: %run %t count | FileCheck %s
//
// RUN: %clang_splitstack -O2 %isolate=writes %s -o %t
// RUN: %run %t overwrite | FileCheck %s --implicit-check-not=HIJACKED
// RUN: %run %t count | FileCheck %s
//
// RUN: %clang_splitstack -O2 %isolate=writes -fsanitize=xom -fsanitize-trap=splitstack %s -o %t
// RUN: %run %t overwrite | FileCheck %s --check-prefix=TRAP --implicit-check-not=Backstop
// RUN: %run %t count | FileCheck %s --check-prefix=TRAP --implicit-check-not=Backstop
// RUN: %clang_splitstack -O2 %isolate -fsanitize-trap=splitstack %s -o %t
// RUN: %run %t overwrite | FileCheck %s --check-prefix=TRAP --implicit-check-not=Backstop
// RUN: %run %t count | FileCheck %s --check-prefix=TRAP --implicit-check-not=Backstop
// TRAP: KILLED BY SIGILL
//
// Under recovery a handler counts one violation for each way.
// DEFINE: %{recover} = %clang_splitstack %isolate -fsanitize-recover=splitstack %s -o %t
// RUN: %{recover} -O2 && %run %t all | FileCheck %s --check-prefix=ALL
// RUN: %{recover} -O0 -fPIC -no-pie -shared-libsan && %run %t all | FileCheck %s --check-prefix=ALL
// RUN: %{recover} -O2 -fsanitize=xom && %run %t all | FileCheck %s --check-prefix=ALL
// ALL: all stopped
// ALL-NEXT: EXITED WITH 0
//
// The response of execute-only code is not the split stack's.
// RUN: %clang_splitstack -O2 %isolate -fsanitize=xom -fsanitize-recover=xom %s -o %t
// RUN: %run %t count | FileCheck %s

#include "Inputs/split.h"

#include <backstop/backstop.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/uio.h>

static char *volatile Target;
static volatile int Violations;

static int onViolation(const struct backstop_violation *What) {
  REQUIRE(is(What->kind, "return-stack-access") && What->recoverable);
  REQUIRE(What->address == Target);
  ++Violations;
  return BACKSTOP_SUPPRESS_REPORT;
}

#define STOPPED(Access)                                                        \
  do {                                                                         \
    Violations = 0;                                                            \
    Access;                                                                    \
    REQUIRE(Violations == 1);                                                  \
  } while (0)

static char Text[64];

NOINLINE static void formatList(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  vsnprintf(Text, sizeof(Text), Format, Arguments);
  va_end(Arguments);
}

// A leaf, whose locals and arguments must outlast the report.
NOINLINE static double loadAmongLiveData(long A, long B, double C) {
  volatile long Locals[12];
  for (int I = 0; I < 12; ++I)
    Locals[I] = I;
  long Sum = *(volatile unsigned char *)Target;
  for (int I = 0; I < 12; ++I)
    Sum += Locals[I];
  return (double)(Sum + A * B) + C;
}

static void tryAll(void) {
  __backstop_set_violation_handler(onViolation);
  STOPPED(REQUIRE(loadAmongLiveData(3, 4, 0.5) == 78.5));
  STOPPED(*(volatile char *)Target = 0);
  STOPPED(snprintf(Text, sizeof(Text), "%.1f%s%d", 2.5, Target, 7));
  REQUIRE(is(Text, "2.57"));
  STOPPED(snprintf(Text, sizeof(Text), "%n", (int *)Target));
  STOPPED(snprintf(Text, sizeof(Text), "%2$n%1$d", 1, (int *)Target));
  STOPPED(formatList("%d%s", 1, Target));

  int Pair[2];
  REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, Pair));
  struct iovec Vector[] = {{Text, 1}, {Target, 1}};
  struct msghdr Message = {.msg_iov = Vector, .msg_iovlen = 2};
  STOPPED(REQUIRE(writev(Pair[0], Vector, 2) == 2));
  STOPPED(REQUIRE(recvmsg(Pair[1], &Message, 0) == 2));

  // Printing an address is no access.
  Violations = 0;
  snprintf(Text, sizeof(Text), "%p", (void *)Target);
  REQUIRE(!Violations);
  puts("all stopped");
}

static void onHijack(void) {
  REQUIRE(write(STDOUT_FILENO, "HIJACKED\n", 9) == 9);
  _exit(0);
}

// Searches its return stack, which lies above the slot of its frame.
NOINLINE static void overwrite(void) {
  uintptr_t Slot = (uintptr_t)slotOf(__builtin_frame_address(0)) & -8UL;
  void *volatile *Entry = (void *volatile *)(Slot - 1);
  while (*Entry != __builtin_return_address(0))
    ++Entry;
  *Entry = (void *)onHijack;
}

int main(int Argc, char **Argv) {
  // The slots of this array are no stack's, so they hold zeros.
  static _Alignas(16) char Unused[64];
  Target = slotOf(Unused + 8);
  if (is(Argv[1], "overwrite"))
    overwrite();
  else if (is(Argv[1], "count"))
    printf("%n", (int *)Target);
  else
    tryAll();
  return Argc - 2;
}
