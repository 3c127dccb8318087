// C++20 coroutines. Clang splits each into several functions, and passes control
// from one to the next by tail calls, which must not grow the stack.
//
// RUN: %compare_cxx %s -O0 | FileCheck %s
// RUN: %compare_cxx %s -O2 | FileCheck %s
// RUN: %compare_cxx %s -O2 -fPIC -flto=thin -fuse-ld=lld | FileCheck %s

#include "Inputs/nest.h"

#include <coroutine>

// The language fixes most of these names.
// NOLINTBEGIN(readability-identifier-naming)
struct Task {
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeWaiter : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle Done) noexcept {
      return Done.promise().Waiter;
    }
  };

  struct promise_type {
    long Value = 0;
    std::coroutine_handle<> Waiter = std::noop_coroutine();

    Task get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    ResumeWaiter final_suspend() noexcept { return {}; }
    void return_value(long Result) { Value = Result; }
    void unhandled_exception() { abort(); }
  };

  Handle Self;

  ~Task() { Self.destroy(); }
  bool await_ready() { return false; }
  Handle await_suspend(std::coroutine_handle<> Waiter) {
    Self.promise().Waiter = Waiter;
    return Self;
  }
  long await_resume() { return Self.promise().Value; }
};
// NOLINTEND(readability-identifier-naming)

// Leaves by a tail call to its waiter.
static Task child(long Depth) {
  ATTACK();
  co_return nest(Depth, nullptr);
}

static Task parent() {
  long Total = 0;
  for (long I = 0; I < 300000; ++I)
    Total += co_await child(I % 3);
  co_return Total;
}

// Leaves by a return to its resumer.
static Task suspends() {
  co_await std::suspend_always();
  ATTACK_FROM_CALLEE();
  co_await std::suspend_always();
  co_return 7;
}

SUBJECT static long finish(const Task &Work) {
  while (!Work.Self.done())
    Work.Self.resume();
  ATTACK();
  return Work.Self.promise().Value;
}

int main() {
  printf("%ld\n", finish(suspends()));
  // CHECK: 7
  printf("%ld\n", finish(parent()));
  // CHECK-NEXT: 300000
}
