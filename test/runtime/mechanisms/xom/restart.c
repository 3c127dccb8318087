// Under a huge stack limit a PIE gets its libraries back above its code, and
// sees nothing else change.
//
// REQUIRES: unlimited-stack
// RUN: rm -rf %t && mkdir %t
// RUN: echo '#!%t/program option' > %t/script && chmod +x %t/script
// DEFINE: %{runs} = env -i A=1 bash -c 'ulimit -Ss unlimited; %t/program a; %t/script b; \
// DEFINE:   (exec -a name %t/program); ulimit -Ss 100000000000; %t/program'
//
// RUN: %clang_plain %s -o %t/program && %{runs} > %t/expected 2> %t/order
// RUN: grep -c below %t/order | grep 4
// RUN: %clang_xom -fsanitize=shadowstack %s -o %t/program
// RUN: %{runs} > %t/found 2> %t/order && diff %t/expected %t/found
// RUN: grep -c above %t/order | grep 4
// RUN: %clang_xom %s -o %t/program
// RUN: %{runs} > %t/found 2> %t/order && diff %t/expected %t/found
// RUN: grep -c above %t/order | grep 4
//
// RUN: %clang_plain %S/Inputs/sandbox.c -o %t/sandbox
// RUN: %run BACKSTOP_OPTIONS=verbosity=1 bash -c 'ulimit -Ss unlimited; %t/sandbox no-execve %t/program' \
// RUN:   | FileCheck %s -DWHY="operation not permitted"
// RUN: %run BACKSTOP_OPTIONS=verbosity=1:xom_reexec=0 bash -c 'ulimit -Ss unlimited; %t/program' \
// RUN:   | FileCheck %s -DWHY="xom_reexec=0"
// CHECK: libraries lie below the code, which slows range checks: [[WHY]]
// CHECK: {{^}}below
// CHECK: limit ffffffffffffffff
// CHECK: EXITED WITH 0

#include "Inputs/code.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>

int main(int Argc, char **Argv, char **Envp) {
  fputs((const char *)stderr < Code ? "below\n" : "above\n", stderr);
  struct rlimit Limit;
  getrlimit(RLIMIT_STACK, &Limit);
  pthread_attr_t Default;
  size_t ThreadStack;
  pthread_getattr_default_np(&Default);
  pthread_attr_getstacksize(&Default, &ThreadStack);
  char Name[16];
  prctl(PR_GET_NAME, Name);
  printf("limit %lx, threads %zx, name %s, path %s\n", Limit.rlim_cur,
         ThreadStack, Name, (const char *)getauxval(AT_EXECFN));
  for (; *Argv; ++Argv)
    puts(*Argv);
  for (; *Envp; ++Envp)
    puts(*Envp);
}
