// Under a deep chain of calls, the data stack holds none of their return
// addresses: direct, indirect, virtual and inline calls, within a file and across.
//
// DEFINE: %{flags} =
// DEFINE: %{build} = %clangxx_splitstack -O2 %{flags} -DOTHER -c %s -o %t.o && \
// DEFINE:   %clangxx_splitstack -O2 %{flags} %s %t.o -o %t
// DEFINE: %{test} = %{build} && %t | FileCheck %s
// RUN: %clangxx_plain -O2 -DOTHER -c %s -o %t.o && %clangxx_plain -O2 %s %t.o -o %t
// RUN: %t | FileCheck %s --check-prefix=CONTROL
// RUN: %{test}
// REDEFINE: %{flags} = -O0 -fcf-protection
// RUN: %{test}
// REDEFINE: %{flags} = -fPIC -fno-plt -fsanitize=xom %isolate
// RUN: %{test}
// REDEFINE: %{flags} = -fno-pie -static -mcmodel=large
// RUN: %{test}
// REDEFINE: %{flags} = -flto=thin
// RUN: %{test}
// CONTROL: depth 500, {{[5-9][0-9][0-9]}} return addresses
// CHECK: depth 500, 0 return addresses

#include <stdint.h>
#include <stdio.h>

#define LINK [[gnu::noinline, clang::disable_tail_calls]]

struct Link {
  virtual int follow(int Depth) = 0;
};
extern Link *volatile Virtual;
extern int (*volatile Indirect)(int);
int inOtherFile(int Depth);
int inMainFile(int Depth);

LINK inline int inBothFiles(int Depth) { return inMainFile(Depth + 1); }

#ifdef OTHER
namespace {
struct Chain : Link {
  LINK int follow(int Depth) override { return inBothFiles(Depth + 1); }
} TheChain;
} // namespace
Link *volatile Virtual = &TheChain;
LINK static int throughPointer(int Depth) { return Virtual->follow(Depth + 1); }
int (*volatile Indirect)(int) = throughPointer;
LINK int inOtherFile(int Depth) { return Indirect(Depth + 1); }
#else
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char __executable_start[], etext[];
static const uintptr_t *volatile Top;
static int Found;

/// Counts what points into the program's code, below the first frame.
LINK static int scan(int Depth) {
  const uintptr_t Bottom = 0;
  for (const uintptr_t *volatile Word = &Bottom; Word < Top; Word = Word + 1)
    Found += *Word > uintptr_t(__executable_start) && *Word < uintptr_t(etext);
  return Depth;
}

LINK int inMainFile(int Depth) {
  return Depth < 500 ? inOtherFile(Depth + 1) : scan(Depth);
}

/// Start-up has left pointers of its own behind.
LINK static void wipe() {
  volatile char Stack[200000];
  for (volatile char &Byte : Stack)
    Byte = 0;
}

LINK static int begin() {
  const uintptr_t Here = 0;
  Top = &Here - 16;
  return inBothFiles(-1);
}

int main() {
  wipe();
  int Depth = begin();
  printf("depth %d, %d return addresses\n", Depth, Found);
}
#endif
