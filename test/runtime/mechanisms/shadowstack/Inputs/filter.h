// Building blocks for the seccomp filters that tests put on themselves.

#ifndef BACKSTOP_TEST_FILTER_H
#define BACKSTOP_TEST_FILTER_H

#include "exercise.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(Field)                                                            \
  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, Field))
#define SKIP_UNLESS(Value, Count)                                              \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Value, 0, Count)
#define DECIDE(Action) BPF_STMT(BPF_RET | BPF_K, Action)
#define ALLOW(Name) SKIP_UNLESS(SYS_##Name, 1), DECIDE(SECCOMP_RET_ALLOW)

#define INSTALL_FILTER(...)                                                    \
  do {                                                                         \
    struct sock_filter Code[] = {LOAD(nr), __VA_ARGS__};                       \
    struct sock_fprog Program = {sizeof(Code) / sizeof(*Code), Code};          \
    REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));                          \
    REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Program));            \
  } while (0)

#endif // BACKSTOP_TEST_FILTER_H
