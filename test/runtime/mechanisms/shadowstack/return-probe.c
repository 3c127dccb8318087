// The kernel puts a return probe's trampoline in place of the return address
// before the function saves that, so the shadow vouches for the trampoline.
//
// REQUIRES: uprobes
// DEFINE: %{run} = env BACKSTOP_OPTIONS=symbolize=0
// DEFINE: %{check} = %t late && %t early && \
// DEFINE:   %{run} not --crash %t hijack 2>&1 | FileCheck %s --implicit-check-not=HIJACKED && \
// DEFINE:   %{run} not --crash %t skip 2>&1 | FileCheck %s --check-prefixes=CHECK,PROBE --implicit-check-not=SKIPPED
// RUN: %clang_plain -O2 %s -o %t && %t hijack | FileCheck %s --check-prefix=HIJACKED
// RUN: %t skip | FileCheck %s --check-prefix=SKIPPED
// RUN: %clang_shadowstack -O2 %s -o %t && %{check}
// RUN: %clang_shadowstack -O0 -fPIC -fsanitize-shadowstack-return=jump %s -o %t && %{check}
// RUN: %clang_shadowstack -O2 %traditional %s -o %t && %{check}
// HIJACKED: HIJACKED
// SKIPPED: SKIPPED
// CHECK: ERROR: Backstop: return-address-mismatch
// PROBE: HINT: a return probe causes this too, {{.*}}save=call-site

#define _GNU_SOURCE
#include "Inputs/exercise.h"

#include <link.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls))

enum { Counter = 40 };

static const char *Mode;

SUBJECT static void returnTo(void *Address) {
  if (is(Mode, "skip"))
    *RETURN_SLOT() = Address;
}

SUBJECT int probed(int Depth) {
  if (is(Mode, "hijack"))
    OVERWRITE_RETURN_ADDRESS();
  // The trampoline would lead from another frame to this one's caller.
  returnTo(*RETURN_SLOT());
  return Depth ? probed(Depth - 1) + 1 : 0;
}

static int findOffset(struct dl_phdr_info *Info, size_t Size, void *Offset) {
  for (const Elf64_Phdr *P = Info->dlpi_phdr;
       P < Info->dlpi_phdr + Info->dlpi_phnum; ++P) {
    uintptr_t Within = (uintptr_t)probed - Info->dlpi_addr - P->p_vaddr;
    if (P->p_type == PT_LOAD && Within < P->p_filesz)
      *(__u64 *)Offset = P->p_offset + Within;
  }
  return Size != 0;
}

static void setProbe(const char *Program) {
  char Type[16] = "";
  FILE *File = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
  REQUIRE(File && fgets(Type, sizeof(Type), File) && !fclose(File));
  const int OnReturn = 1;
  struct perf_event_attr Event = {.type = strtol(Type, NULL, 10),
                                  .size = sizeof(Event),
                                  .config = OnReturn,
                                  .uprobe_path = (uintptr_t)Program};
  dl_iterate_phdr(findOffset, &Event.probe_offset);
  int Fd = (int)syscall(SYS_perf_event_open, &Event, 0, -1, -1, 0);
  REQUIRE(dup2(Fd, Counter) == Counter);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  Mode = Argv[1];
  if (!is(Mode, "probed"))
    setProbe(Argv[0]);
  if (is(Mode, "early"))
    return execl(Argv[0], Argv[0], "probed", NULL);
  int (*volatile Probed)(int) = probed;
  int Result = Probed(6);
  // The stack pointer is wrong by then, so this must not return.
  if (is(Mode, "skip"))
    _exit(write(STDOUT_FILENO, "SKIPPED\n", 8) < 0);
  long Hits = 0;
  REQUIRE(Result == 6 && read(Counter, &Hits, sizeof(Hits)) > 0 && Hits == 7);
  return 0;
}
