// The program's own execute-only mappings share the key with hidden code, but
// their faults are the program's. It may also make its code writable.
//
// REQUIRES: pkeys
// RUN: %clang_xom %pkeys -O1 %s -o %t && %t

#include "require.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>

enum { PageSize = 4096 };

static sigjmp_buf Resume;

static void leave(int Signal) { siglongjmp(Resume, Signal); }

int main(void) {
  volatile char *Own =
      mmap(NULL, PageSize, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, leave);
  if (!sigsetjmp(Resume, 1))
    return 1 + *Own;
  signal(SIGSEGV, SIG_DFL);

  volatile char *Patched = (char *)leave;
  REQUIRE(!mprotect((char *)leave - (uintptr_t)leave % PageSize, PageSize,
                    PROT_READ | PROT_WRITE | PROT_EXEC));
  *Patched = 0;
  return *Patched;
}
