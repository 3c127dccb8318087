// Legitimate readers, in every mode. The optimiser must neither carry their
// freedom to other code, nor take it away.
//
// RUN: %clang_plain -I%build/include -O2 %s -o %t && %t callee
// RUN: printf '[xom]\nfun:listed\n' > %t.list
// DEFINE: %{flags} =
// DEFINE: %{test} = %clang_xom -O2 -fsanitize-ignorelist=%t.list %{flags} %s -o %t && \
// DEFINE:   %t && not --crash %t after 2>&1 | FileCheck %s
// RUN: %{test}
// RUN: not --crash %t callee 2>&1 | FileCheck %s
// REDEFINE: %{flags} = %checks -O0
// RUN: %{test}
// REDEFINE: %{flags} = %checks -O3 -flto
// RUN: %{test}
// RUN: not --crash %t callee 2>&1 | FileCheck %s
// REDEFINE: %{flags} = %pkeys -x c++ -Wno-deprecated
// RUN: %if pkeys %{ %{test} %}
// CHECK: ERROR: Backstop: code-read

// RUN: %clang_xom -fsanitize-ignorelist=%t.list -Rpass-missed=xom -c %s -o %t.o 2>&1 | \
// RUN:   FileCheck %s --check-prefix=REMARK
// REMARK-DAG: no range checks in 'marked': it is marked BACKSTOP_NO_XOM
// REMARK-DAG: no range checks in 'listed': it is on the ignore list

#include <backstop/backstop.h>
#include <string.h>

__asm__(".text\nSecret: .ascii \"code\"");
#ifdef __cplusplus
extern "C" const char Secret[];
#else
extern const char Secret[];
#endif
static const char *volatile Pointer = Secret;

static int ordinary(const char *P) { return *P; }

BACKSTOP_NO_XOM static int marked(const char *P) { return *P; }
BACKSTOP_NO_XOM static int copies(const char *P, size_t Size) {
  char Copy[8];
  return *(char *)memcpy(Copy, P, Size);
}
BACKSTOP_NO_XOM static int delegates(const char *P) { return ordinary(P); }
#ifdef __cplusplus
extern "C"
#endif
    int listed(const char *P) {
  return *P;
}

int main(int Argc, char **Argv) {
  char Copy[4] = {'c'};
#ifdef __SANITIZE_XOM__
  __backstop_copy_code(Copy, Pointer, sizeof(Copy));
#endif
  if (*Copy != 'c' || marked(Pointer) != 'c' || listed(Pointer) != 'c' ||
      copies(Pointer, Argc) != 'c')
    return 1;
  if (Argc == 1)
    return 0;
  return (!strcmp(Argv[1], "callee") ? delegates(Pointer) : *Pointer) != 'c';
}
