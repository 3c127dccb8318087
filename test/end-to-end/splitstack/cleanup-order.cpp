// When a thread ends, C's cleanup handlers and C++'s destructors run in the order
// of their frames, and a trace gets past both.
//
// DEFINE: %{flags} =
// DEFINE: %{check} = %clang_splitstack %{flags} -x c -c %s -o %t.o && \
// DEFINE:   %clangxx_splitstack %{flags} %s %t.o -o %t && %t | FileCheck %s && \
// DEFINE:   %build/bin/backstop-verify %t
// REDEFINE: %{flags} = -O2
// RUN: %{check}
// REDEFINE: %{flags} = -O0 %isolate -fPIC
// RUN: %{check}
// CHECK: destructor 0, handler 1, destructor 2, handler 3, destructor 4, ended

#include "require.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
void withHandler(int Level);
void withDestructor(int Level);
#ifdef __cplusplus
}

namespace {
struct Printer {
  int Level;
  ~Printer() { printf("destructor %d, ", Level); }
};
} // namespace

static void *Outermost;

[[gnu::noinline]] void withDestructor(int Level) {
  Printer Pending = {Level};
  if (Level)
    return withHandler(Level - 1);
  void *Trace[32];
  REQUIRE(Trace[backtrace(Trace, 32) - 1] == Outermost);
  pthread_exit(nullptr);
}

int main() {
  pthread_t Thread;
  auto Start = [](void *) -> void * {
    void *Trace[32];
    Outermost = Trace[backtrace(Trace, 32) - 1];
    withDestructor(4);
    return nullptr;
  };
  REQUIRE(!pthread_create(&Thread, nullptr, Start, nullptr) &&
          !pthread_join(Thread, nullptr));
  puts("ended");
}
#else
static void print(void *Level) { printf("handler %d, ", *(int *)Level); }

void withHandler(int Level) {
  pthread_cleanup_push(print, &Level);
  withDestructor(Level - 1);
  pthread_cleanup_pop(0);
}
#endif
