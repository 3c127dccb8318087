// Isolated code cannot have the C++ library write to a return stack.
//
// RUN: %clangxx_splitstack -O2 %s -o %t && %t read && %t copy && %t sgetn
// RUN: %clangxx_splitstack -O2 %isolate %s -o %t
// DEFINE: %{stopped} = not --crash %t read 2>&1 | FileCheck %s && \
// DEFINE:   not --crash %t copy 2>&1 | FileCheck %s && \
// DEFINE:   not --crash %t sgetn 2>&1 | FileCheck %s
// RUN: %{stopped}
// RUN: not --crash %t sources 2>&1 | FileCheck %s
//
// If only writes are isolated, the library may still read there.
// RUN: %clangxx_splitstack -O2 %isolate=writes %s -o %t
// RUN: %{stopped}
// RUN: %t sources
// CHECK: ERROR: Backstop: return-stack-access

#include <backstop/backstop.h>
#include <sstream>

BACKSTOP_NO_SPLITSTACK static char peek(const char *At) { return *At; }

int main(int, char **Argv) {
  char *Top;
  // mov %r14, %rax, while the stacks are toggled.
  __asm__ volatile(".byte 0x4c, 0x89, 0xf0" : "=a"(Top));
  char *Unused = Top - 65536;
  const std::string How = Argv[1];
  std::istringstream Stream(How);
  if (How == "sources") {
    std::ostringstream Out;
    Out.write(Unused, 4).rdbuf()->sputn(Unused, 4);
    return Out.str().append(Unused, 4).size() != 12;
  }
  if (How == "read")
    Stream.read(Unused, 4);
  else if (How == "copy")
    How.copy(Unused, 4);
  else
    Stream.rdbuf()->sgetn(Unused, 4);
  return peek(Unused) != How[0];
}
