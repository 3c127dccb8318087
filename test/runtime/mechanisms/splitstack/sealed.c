// A module's origin and bounds cannot be overwritten, and the 2 MiB at each end
// of the mirror can be neither read nor mapped.
//
// RUN: %clang_splitstack -O2 %isolate %s -o %t && %run %t | FileCheck %s
// CHECK: gaps hold
// CHECK-NEXT: KILLED BY SIGSEGV

#include "Inputs/split.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

extern __attribute__((
    visibility("hidden"))) volatile uintptr_t __backstop_splitstack_origin,
    __backstop_splitstack_start, __backstop_splitstack_size,
    __backstop_splitstack_bound;

enum { Gap = 2 << 20, Page = 4096 };

static void requireFence(uintptr_t Address, int Pipe) {
  REQUIRE(syscall(SYS_write, Pipe, Address, 1) == -1 && errno == EFAULT);
  // The runtime's stand-ins would have the mirror make way.
  __typeof__(syscall) *Call = dlsym(RTLD_NEXT, "syscall");
  REQUIRE(Call(SYS_mmap, Address, Page, PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
               0) == -1 &&
          errno == EEXIST);
}

int main(void) {
  uintptr_t Start = __backstop_splitstack_start;
  uintptr_t End = Start + __backstop_splitstack_size;
  REQUIRE(__backstop_splitstack_origin == (uintptr_t)slotOf(NULL) - 1);
  REQUIRE(__backstop_splitstack_bound == End);
  REQUIRE(__backstop_splitstack_is_in_mirror_v1(Start + Gap) &&
          __backstop_splitstack_is_in_mirror_v1(End - Gap - 1));
  int Pipe[2];
  REQUIRE(!pipe(Pipe));
  for (uintptr_t Offset = 0; Offset < Gap; Offset += Page) {
    requireFence(Start + Offset, Pipe[1]);
    requireFence(End - Gap + Offset, Pipe[1]);
  }
  dprintf(STDOUT_FILENO, "gaps hold\n");
  __backstop_splitstack_origin = __backstop_splitstack_origin;
  puts("written");
}
