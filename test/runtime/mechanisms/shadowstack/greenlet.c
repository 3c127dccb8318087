// A protected extension under the real greenlet, which saves no return address.
// The first wrong return is reported with that cause, and the extension can
// save its own frames instead.
//
// REQUIRES: greenlet
// DEFINE: %{python} = env BACKSTOP_OPTIONS=symbolize=0 /usr/bin/python3 -I %S/Inputs/greenlets.py %t.so
// DEFINE: %{check} = %{python} saving | FileCheck %s && \
// DEFINE:   not --crash %{python} unaware 2>&1 | FileCheck %s --check-prefix=UNAWARE
// RUN: %clang_shadowstack -O2 -fPIC -shared %s -o %t.so && %{check}
// RUN: %clang_shadowstack %traditional -O2 -fPIC -shared %s -o %t.so && %{check}
// RUN: %clang_splitstack -O2 -fPIC -shared %s -o %t.so
// RUN: not --crash %{python} unaware 2>&1 | FileCheck %s --check-prefix=SPLIT
// SPLIT-NOT: results
// SPLIT: ERROR: Backstop: return-stack-replaced
// CHECK: results [10, 21]
// UNAWARE-NOT: results
// UNAWARE: ERROR: Backstop: return-address-mismatch
// UNAWARE: HINT: {{.*}}greenlet{{.*}}__backstop_save_return_addresses

#include <backstop/backstop.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static

// \p Top is null, or lies above the extension's frames.
SUBJECT int callPython(int (*Callback)(void), const char *Top) {
  const char *Here = __builtin_frame_address(0);
  size_t Size = Top ? Top - Here : 0;
  backstop_return_addresses Saved =
      __backstop_save_return_addresses(Here, Size);
  int Result = Callback();
  __backstop_restore_return_addresses(Saved, Here, Size);
  __backstop_release_return_addresses(Saved);
  return Result;
}

#define TOP(Saves) ((Saves) ? (char *)__builtin_frame_address(0) + 16 : 0)

int timesTen(int (*Callback)(void), int Saves) {
  return callPython(Callback, TOP(Saves)) * 10;
}

int plusTwenty(int (*Callback)(void), int Saves) {
  return callPython(Callback, TOP(Saves)) + 20;
}
