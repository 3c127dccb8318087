// A thunk does what its callee does: it throws, and it runs although the callee
// has no side effects.
//
// RUN: %clangxx_splitstack -O0 %s -o %t && %t
// RUN: %clangxx_splitstack -O0 -fPIC %s -o %t && %t
// RUN: %clangxx_splitstack -O2 %s -o %t && %t

#include <stdexcept>
#include <string.h>

static void (*volatile Opaque)() = [] {};

// The second call lies outside the range of the function's one handler.
[[gnu::noinline]] static void passesThrough(const char *Text) {
  try {
    Opaque();
  } catch (...) {
    return;
  }
  std::__throw_logic_error(Text);
}

int main(int, char **Argv) {
  try {
    passesThrough(Argv[0]);
  } catch (const std::logic_error &Error) {
    return strcmp(Error.what(), Argv[0]) != 0 || strlen(Argv[0]) < 2;
  }
  return 1;
}
