// The violation handler decides what is printed, and nothing else.

// RUN: %clangxx_shadowstack -O2 -g %s -o %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=RESUMED
// RUN: %run %t print | %{check} --check-prefixes=CHECK,PRINT
// RUN: %run %t suppress | %{check} --check-prefixes=CHECK,SUPPRESS
// RUN: %run %t nested | %{check} --check-prefixes=CHECK,NESTED
// RUN: %run %t throw | %{check} --check-prefixes=CHECK,THROW
// RUN: %run %t trace | %{check} --check-prefixes=CHECK,TRACE
// The handler is protected code, so the report's stack needs a shadow too.
// RUN: %run prlimit --as=2000000000 %t print | %{check} --check-prefixes=CHECK,PRINT

// CHECK: return-address-mismatch: size ok, address ok, expected ok, found ok, pc ok, recoverable 0
// PRINT: ERROR: Backstop: return-address-mismatch on address
// PRINT: KILLED BY SIGABRT
// SUPPRESS-NEXT: KILLED BY SIGABRT
// NESTED-NEXT: ERROR: Backstop: return-address-mismatch during a report, aborting
// NESTED-NEXT: KILLED BY SIGABRT
// THROW-NEXT: terminate called
// THROW: KILLED BY SIGABRT
// TRACE-NEXT: #0 {{.*}} in handle(backstop_violation const*) {{.*}}handler.cpp
// TRACE: in victim() {{.*}}handler.cpp
// TRACE: KILLED BY SIGABRT

// RUN: %clangxx_shadowstack -O2 -fsanitize-recover=shadowstack %s -o %t
// RUN: %run %t suppress | FileCheck %s --check-prefix=RECOVER
// RECOVER: recoverable 1
// RECOVER-NEXT: RESUMED
// RECOVER-NEXT: EXITED WITH 0

#include "hijack.h"

#include <backstop/backstop.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <string.h>

static const char *Mode;
static const void *volatile Slot, *volatile Expected;

__attribute__((noinline)) static void victim() {
  Slot = (const void *)RETURN_SLOT();
  Expected = *RETURN_SLOT();
  OVERWRITE_RETURN_ADDRESS();
}

static const char *verdict(bool Good) { return Good ? "ok" : "wrong"; }

static int handle(const backstop_violation *Violation) {
  fprintf(stderr,
          "%s: size %s, address %s, expected %s, found %s, pc %s, "
          "recoverable %d\n",
          Violation->kind, verdict(Violation->size == sizeof(*Violation)),
          verdict(Violation->address == Slot),
          verdict(Violation->expected == Expected),
          verdict(Violation->found == (void *)hijacked),
          verdict(size_t(Violation->pc) - size_t(victim) < 256),
          Violation->recoverable);
  if (!strcmp(Mode, "nested"))
    hijack();
  if (!strcmp(Mode, "throw"))
    throw 0;
  if (!strcmp(Mode, "trace"))
    __sanitizer_print_stack_trace();
  return strcmp(Mode, "print") ? BACKSTOP_SUPPRESS_REPORT
                               : BACKSTOP_PRINT_REPORT;
}

int main(int Argc, char **Argv) {
  Mode = Argv[Argc - 1];
  if (__backstop_set_violation_handler(handle) != nullptr ||
      __backstop_set_violation_handler(handle) != handle)
    return 1;
  void (*volatile Victim)() = victim;
  try {
    Victim();
  } catch (...) {
    puts("caught");
  }
  puts("RESUMED");
  return 0;
}
