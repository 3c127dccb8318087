// The path from the call joins another. That is no sign that the callee never
// returns, and so no excuse for a step that is missing on that path.

// RUN: %clang_shadowstack -O2 -fPIC -shared %s -o %t
// RUN: %altered %t joins 'movq %gs:' | FileCheck %s --check-prefix=SHADOW
// SHADOW: fault: shadowstack: joins: the return address is not checked

// RUN: %clang_diversify -O2 -fPIC -shared -fsanitize-diversify-returns=xor \
// RUN:   -fsanitize-diversify-entropy=0 -fsanitize-diversify-seed=1 %s -o %t
// RUN: %altered %t joins 'movq %rsp, -0x8' | FileCheck %s --check-prefix=WIPE
// WIPE: fault: diversify: joins: the plain address is not wiped

void elsewhere(void);

int joins(int Calls, const int *P) {
  if (Calls)
    elsewhere();
  return *P;
}
