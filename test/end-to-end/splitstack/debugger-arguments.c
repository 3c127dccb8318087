// A breakpoint on a function lies behind its prologue, so it sees the arguments.
//
// REQUIRES: gdb-python
// DEFINE: %{build} = %clang_splitstack -g %s -o %t
// DEFINE: %{debug} = gdb -nx -batch -ex 'break leaf if Second == 4' -ex 'break anchored if Size == 9' \
// DEFINE:   -ex run -ex continue -ex continue %t | FileCheck %s
// RUN: %{build} -O0 && %{debug}
// RUN: %{build} -O0 -masm=intel -fcf-protection && %{debug}
// RUN: %{build} -O0 %isolate -fsanitize=hide-code-pointers -fsanitize-diversify-seed=1 && %{debug}
// RUN: %{build} -O2 && %{debug}
// RUN: %{build} -O2 -fno-integrated-as && %{debug}
// CHECK: Breakpoint {{.*}} leaf (First={{(First@entry=)?}}3, Second={{(Second@entry=)?}}4)
// CHECK: Breakpoint {{.*}} anchored (Size={{(Size@entry=)?}}9)
// CHECK: exited normally

#include <stdio.h>

__attribute__((noinline)) int leaf(int First, int Second) {
  return First + Second;
}

__attribute__((noinline)) int anchored(int Size) {
  char Text[400];
  return snprintf(Text, Size, "%d", Size);
}

int main(int Argc, char **Argv) {
  int Sum = leaf(Argc, 2);
  Sum += leaf(Argc + 2, 4);
  return !Argv || Sum + anchored(Argc + 8) != 11;
}
