// usage: filtered COMMAND...
//
// Runs a command as systemd does under SystemCallFilter=: any call but those in
// the file that the macro ALLOWED_CALLS names kills the process.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const unsigned Allowed[] = {
#ifdef ALLOWED_CALLS
#include ALLOWED_CALLS
#endif
    __NR_execve};
enum { Count = sizeof(Allowed) / sizeof(*Allowed) };

int main(int Argc, char **Argv) {
  struct sock_filter Code[2 * Count + 2], *Next = Code;
  *Next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                                         offsetof(struct seccomp_data, nr));
  for (int I = 0; I < Count; ++I) {
    *Next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                                           Allowed[I], 0, 1);
    *Next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  }
  *Next++ =
      (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
  const struct sock_fprog Filter = {Next - Code, Code};
  if (Argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0)
    execvp(Argv[1], Argv + 1);
  perror("filtered");
  return 127;
}
