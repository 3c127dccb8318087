// Start-up collects its seals, but applies them all before the program's code
// runs, and never unseals what it has sealed.
//
// DEFINE: %{split} = %backstop_clang -I%root/test/Inputs -fsanitize=splitstack
// DEFINE: %{check} = -O2 %s -o %t && %t
// RUN: %{split} %{check}
// RUN: %{split} -fuse-ld=lld %{check}
// RUN: %{split} -static %{check}
// RUN: %{split} -DHOOK %{check}
// RUN: %if ld.gold %{ %clang_shadowstack -DOPTIONS_ONLY -fuse-ld=gold %{check} %}
// RUN: %if ld.mold %{ %clang_shadowstack -DOPTIONS_ONLY -fuse-ld=mold %{check} %}
//
// RUN: %clang_shadowstack %traditional -DOPTIONS_ONLY %{check}
// RUN: %if can-trace %{ strace -o %t.trace -e trace=mprotect %t && FileCheck %s < %t.trace %}
// CHECK: mprotect({{.*}}, PROT_READ)
// CHECK-NOT: PROT_WRITE

#include "require.h"

#include <backstop/backstop.h>
#include <signal.h>
#include <unistd.h>

// These are the runtime's own names.
extern char Settings[] __asm__("_ZN8backstop6MemoryE");
extern char __backstop_relay_state[], __backstop_splitstack_variables[];

// The kernel refuses to read a file into read-only memory.
static int isWritable(char *Byte) {
  int Pipe[2];
  REQUIRE(!pipe(Pipe) && write(Pipe[1], Byte, 1) == 1);
  return read(Pipe[0], Byte, 1) == 1;
}

static void requireSealed(void) {
  static char Control;
  REQUIRE(isWritable(&Control));
  REQUIRE(!isWritable(Settings));
#ifndef OPTIONS_ONLY
  REQUIRE(!isWritable(__backstop_relay_state));
  REQUIRE(!isWritable(__backstop_splitstack_variables));
#endif
}

#ifdef HOOK
// A setter seals and unseals while start-up is under way.
const char *__backstop_default_options(void) {
  __backstop_set_violation_handler(NULL);
  return "symbolize=0";
}
#endif

__attribute__((constructor(101))) static void first(void) { requireSealed(); }

#ifndef OPTIONS_ONLY
static void ignore(int Signal) { (void)Signal; }
#endif

int main(void) {
#ifndef OPTIONS_ONLY
  // Later changes are sealed at once.
  __backstop_set_violation_handler(NULL);
  signal(SIGUSR1, ignore);
#endif
  requireSealed();
  return 0;
}
