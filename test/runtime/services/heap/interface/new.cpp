// Every form of new and delete, and what new does without memory.
//
// RUN: %clangxx_heap -std=c++17 -c %s -o %t.o
// RUN: %clangxx_heap %t.o -o %t && %heap %t
//
// No other use of the C++ library brings in the code that throws.
// RUN: %if linked %{ %clangxx_heap -static-libstdc++ %t.o -o %t && %t %}
// RUN: %if linked %{ %clangxx_heap -fuse-ld=lld -static %t.o -o %t && %t %}

#include "Inputs/expect.h"

#include <malloc.h>
#include <new>
#include <sys/resource.h>

static constexpr std::align_val_t Wide{256};

/// The usable size is exact only if the object is ours.
static void *checked(void *Object, size_t Alignment = 16) {
  EXPECT(isAligned(Object, Alignment) && malloc_usable_size(Object) == 9);
  return Object;
}

static void testForms() {
  using std::nothrow;
  operator delete(checked(operator new(9)));
  operator delete(checked(operator new(9)), 9);
  operator delete(checked(operator new(9, nothrow)));
  operator delete(checked(operator new(9)), nothrow);
  operator delete[](checked(operator new[](9)));
  operator delete[](checked(operator new[](9)), 9);
  operator delete[](checked(operator new[](9, nothrow)));
  operator delete[](checked(operator new[](9)), nothrow);
  operator delete(checked(operator new(9, Wide), 256), Wide);
  operator delete(checked(operator new(9, Wide), 256), 9, Wide);
  operator delete(checked(operator new(9, Wide, nothrow), 256), Wide);
  operator delete(checked(operator new(9, Wide), 256), Wide, nothrow);
  operator delete[](checked(operator new[](9, Wide), 256), Wide);
  operator delete[](checked(operator new[](9, Wide), 256), 9, Wide);
  operator delete[](checked(operator new[](9, Wide, nothrow), 256), Wide);
  operator delete[](checked(operator new[](9, Wide), 256), Wide, nothrow);
  operator delete(operator new(0), size_t(0));
  operator delete(nullptr, 9);
}

static int HandlerCalls;

static void giveUpAtThird() {
  if (++HandlerCalls == 3)
    std::set_new_handler(nullptr);
}

template <typename Function> static void expectBadAlloc(Function Allocate) {
  HandlerCalls = 0;
  std::set_new_handler(giveUpAtThird);
  try {
    Allocate();
  } catch (const std::bad_alloc &) {
    EXPECT(HandlerCalls == 3);
    return;
  }
  EXPECT(!"an exception");
}

static void testFailure() {
  expectBadAlloc([] { return operator new(TOO_MUCH); });
  expectBadAlloc([] { return operator new[](TOO_MUCH); });
  expectBadAlloc([] { return operator new(TOO_MUCH, Wide); });
  expectBadAlloc([] { return operator new[](TOO_MUCH, Wide); });
  EXPECT(!operator new(TOO_MUCH, std::nothrow));
  std::set_new_handler([] { throw std::bad_alloc(); });
  EXPECT(!operator new[](TOO_MUCH, Wide, std::nothrow));
}

static rlimit OldLimit;

static void testHandlerThatHelps() {
  EXPECT(!getrlimit(RLIMIT_AS, &OldLimit));
  const rlimit Nothing = {0, OldLimit.rlim_max};
  EXPECT(!setrlimit(RLIMIT_AS, &Nothing));
  HandlerCalls = 0;
  std::set_new_handler([] {
    EXPECT(++HandlerCalls == 1);
    setrlimit(RLIMIT_AS, &OldLimit);
  });
  void *Object = operator new[](1 << 28, Wide);
  EXPECT(isAligned(Object, 256));
  operator delete[](Object, 1 << 28, Wide);
  setrlimit(RLIMIT_AS, &OldLimit);
}

int main() {
  testForms();
  testFailure();
  testHandlerThatHelps();
}
