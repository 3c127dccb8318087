// mlockall locks the program's memory and not the mirror. A mistake here would
// fill the machine, so each run has a limit on its processor time.
//
// RUN: %clang_plain -O2 %s -o %t.plain
// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %clang_shadowstack -O2 %s -static -o %t.static
// RUN: %clang_plain -O2 %S/Inputs/host.c -o %t.host
// RUN: %clang_shadowstack -O2 -fPIC -shared %S/Inputs/library.c -o %t.so
// DEFINE: %{bounded} = prlimit --cpu=3
// DEFINE: %{limited} = %{bounded} %no_lock_privilege prlimit
//
// RUN: %if lock-8mb %{ %hijacked %{limited} --memlock=8388608 %t.plain %}
// RUN: %if lock-8mb %{ %caught %{limited} --memlock=8388608 %t %}
// RUN: %if lock-8mb %{ %caught %{limited} --memlock=8388608 %t.static %}
// RUN: %if lock-8mb %{ %caught %{limited} --memlock=8388608 --as=4000000000 %t %}
// RUN: %if lock-8mb && personality %{ %caught %{limited} --memlock=8388608 setarch -L %t %}
// RUN: %if lock-privilege %{ %caught %{bounded} %t %}
// RUN: %if lock-privilege && personality %{ %caught %{bounded} setarch -L %t %}
// RUN: %if lock-privilege %{ %caught %{bounded} %t no-proc %}
//
// It fails as the system call does.
// RUN: %{limited} --memlock=65536 %t.plain fail | FileCheck %s --check-prefix=ENOMEM
// RUN: %{limited} --memlock=65536 %t fail | FileCheck %s --check-prefix=ENOMEM
// RUN: %{limited} --memlock=0 %t fail | FileCheck %s --check-prefix=EPERM
// ENOMEM: Cannot allocate memory
// EPERM: Operation not permitted
//
// An unprotected host, before and after it loads a library.
// RUN: %if lock-8mb %{ %caught %{limited} --memlock=8388608 %t.host lock-future open=%t.so small exercise %}
// RUN: %if lock-privilege %{ %caught %{bounded} %t.host lock-future open=%t.so small exercise %}
// RUN: %if lock-privilege && guard-markers %{ %caught %{bounded} %t.host \
// RUN:   open=%t.so thread 1:descend lock-current small join released exercise %}

#include "Inputs/filter.h"
#include "Inputs/shadow.h"

static char Untouched[1 << 20];

static int newMappingsAreLocked(void) {
  long Before = statusField("VmLck:");
  void *New = mmap(NULL, 1 << 19, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
  REQUIRE(New != MAP_FAILED);
  long After = statusField("VmLck:");
  munmap(New, 1 << 19);
  return After - Before >= 512;
}

int main(int Argc, char **Argv) {
  if (Argc > 1 && is(Argv[1], "fail")) {
    REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == -1);
    puts(strerror(errno));
    REQUIRE(statusField("VmLck:") == 0 && !newMappingsAreLocked());
    return 0;
  }
  if (Argc > 1 && is(Argv[1], "no-proc")) {
    INSTALL_FILTER(SKIP_UNLESS(SYS_open, 1), DECIDE(SECCOMP_RET_ERRNO | ENOENT),
                   SKIP_UNLESS(SYS_openat, 1),
                   DECIDE(SECCOMP_RET_ERRNO | ENOENT),
                   DECIDE(SECCOMP_RET_ALLOW));
    REQUIRE(!mlockall(MCL_CURRENT | MCL_FUTURE));
    // Locked memory refuses this advice.
    void *Page = (void *)((uintptr_t)&Untouched[4096] & -4096UL);
    REQUIRE(madvise(Page, 4096, MADV_DONTNEED) == -1 && errno == EINVAL);
    exercise();
    return 0;
  }
  uintptr_t Last = (uintptr_t)&Untouched[sizeof(Untouched) - 1];
  REQUIRE(mlockall(0) == -1 && errno == EINVAL);

  REQUIRE(!mlockall(MCL_CURRENT | MCL_ONFAULT));
  REQUIRE(statusField("VmLck:") >= 1024 && residentBelow(Last) < 256);

  REQUIRE(!mlockall(MCL_CURRENT | MCL_FUTURE));
  REQUIRE(residentBelow(Last) == 256 && newMappingsAreLocked());

  REQUIRE(!mlockall(MCL_CURRENT));
  REQUIRE(statusField("VmLck:") >= 1024 && !newMappingsAreLocked());

  REQUIRE(statusField("VmHWM:") < 16 << 10);
  exercise();
  return 0;
}
