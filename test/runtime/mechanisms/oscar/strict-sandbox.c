// The heap works, and freed objects fault, in a sandbox like that of OpenSSH 10.
// It refuses most flags of mmap and most advice, and kills the process for a
// call that is not on its short list, or for an mremap to a fixed address.
//
// RUN: %compile
// RUN: %oscar %t | FileCheck %s
// RUN: %oscar:oscar_backend=remap %t | FileCheck %s
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL
// RUN: %link && %linked %t | FileCheck %s
//
// CHECK:      WARNING: Backstop: the system refuses to alias memory
// CHECK-NEXT: EXITED WITH 0
// CONTROL:    failed: faults(

#include "Inputs/sandbox.h"

#define LOAD(Field)                                                            \
  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, Field))
#define ANSWER(Action) BPF_STMT(BPF_RET | BPF_K, Action)
#define IF_CALL(Name, Length)                                                  \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##Name, 0, Length)
#define ALLOW(Name) IF_CALL(Name, 1), ANSWER(SECCOMP_RET_ALLOW)
#define ALLOW_IF(Name, Index, Test, Otherwise)                                 \
  IF_CALL(Name, 4), LOAD(args[Index]), Test, ANSWER(SECCOMP_RET_ALLOW),        \
      ANSWER(Otherwise)
#define ONLY_BITS(Bits) BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, ~(Bits), 1, 0)
#define EQUALS(Value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Value, 0, 1)

static void enterSandbox(void) {
  struct sock_filter Code[] = {
      LOAD(nr),
      ALLOW(brk),
      ALLOW(exit_group),
      ALLOW(futex),
      ALLOW(getpid),
      ALLOW(getrandom),
      ALLOW(gettid),
      ALLOW(mprotect),
      ALLOW(munmap),
      ALLOW(rt_sigprocmask),
      ALLOW(write),
      ALLOW_IF(mmap, 3,
               ONLY_BITS(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED |
                         MAP_FIXED_NOREPLACE),
               SECCOMP_RET_ERRNO | EINVAL),
      ALLOW_IF(madvise, 2, EQUALS(MADV_DONTNEED), SECCOMP_RET_ERRNO | EINVAL),
      ALLOW_IF(mremap, 3, ONLY_BITS(MREMAP_MAYMOVE), SECCOMP_RET_KILL_PROCESS),
      IF_CALL(openat, 1),
      ANSWER(SECCOMP_RET_ERRNO | EACCES),
      ANSWER(SECCOMP_RET_KILL_PROCESS),
  };
  struct sock_fprog Filter = {LENGTH(Code), Code};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0);
}

static Object Objects[3000];

static void replaceAll(unsigned char Byte) {
  for (size_t I = 0; I < LENGTH(Objects); ++I) {
    destroy(Objects[I]);
    REQUIRE(faults(Objects[I].Start));
    Objects[I] = create(Sizes[I < 60 ? I % SizeCount : I % 3], Byte);
  }
}

int main(void) {
  replaceAll(1);
  enterSandbox();
  replaceAll(2);
  replaceAll(3);
  Object Large = create(MIB, 4);
  destroy((Object){realloc(Large.Start, 4 * MIB), MIB, 4});
  void *volatile Huge = malloc((size_t)1 << 42);
  free(Huge);
  malloc_trim(0);
}
