// A file that isolates all accesses loses nothing beside one that isolates only
// writes. Apart, each keeps its own checks; LTO gives both the stronger ones.
//
// DEFINE: %{flags} =
// DEFINE: %{build} = %clang_splitstack -O2 %{flags} %isolate=all -DALL -c %s -o %t.all.o && \
// DEFINE:   %clang_splitstack -O2 %{flags} %isolate=writes -c %s -o %t.writes.o && \
// DEFINE:   %clang_splitstack -O2 %{flags} %isolate=writes %t.writes.o %t.all.o -o %t
// DEFINE: %{stopped} = 2>&1 | FileCheck %s
// DEFINE: %{strong} = not --crash %t load %{stopped} && not --crash %t print %{stopped} && \
// DEFINE:   not --crash %t store %{stopped} && %build/bin/backstop-verify --ignore=main %t
// CHECK: ERROR: Backstop: return-stack-access
//
// RUN: %{build} && %{strong} && %t own
// REDEFINE: %{flags} = -fsanitize=xom
// RUN: %{build} && %{strong} && %t own
// REDEFINE: %{flags} = -flto
// RUN: %{build} && %{strong} && not --crash %t own %{stopped}
// REDEFINE: %{flags} = -flto=thin
// RUN: %{build} && %{strong}
//
// The control isolates only writes in both files.
// RUN: %clang_splitstack -O2 %isolate=writes -DALL -c %s -o %t.all.o
// RUN: %clang_splitstack -O2 %isolate=writes %s %t.all.o -o %t && %t load && %t print

#include <stdio.h>
#include <string.h>

int load(const volatile char *P);
int print(const char *P);

#ifdef ALL
int load(const volatile char *P) { return *P; }
int print(const char *P) { return printf("[%s]", P) != 2; }
#else
int main(int Argc, char **Argv) {
  char *Top;
  // mov %r14, %rax, while the stacks are toggled.
  __asm__ volatile(".byte 0x4c, 0x89, 0xf0" : "=a"(Top));
  char *Unused = Top - 65536;
  const char *How = Argv[Argc - 1];
  if (!strcmp(How, "load"))
    return load(Unused);
  if (!strcmp(How, "print"))
    return print(Unused);
  if (!strcmp(How, "store"))
    *(volatile char *)Unused = 0;
  return *(volatile char *)Unused;
}
#endif
