// A seccomp filter on the calling process, against one system call.

#ifndef BACKSTOP_TEST_OSCAR_SANDBOX_H
#define BACKSTOP_TEST_OSCAR_SANDBOX_H

#include "probe.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#define REFUSE (SECCOMP_RET_ERRNO | EPERM)

// Answers with Action if argument number Index has all of Bits.
static inline void filterIf(int Call, int Index, unsigned Bits,
                            unsigned Action) {
  struct sock_filter Code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
               offsetof(struct seccomp_data, args) + Index * sizeof(uint64_t)),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, Bits),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, Action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog Filter = {LENGTH(Code), Code};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0);
}

static inline void filter(int Call, unsigned Action) {
  filterIf(Call, 0, 0, Action);
}

#endif // BACKSTOP_TEST_OSCAR_SANDBOX_H
