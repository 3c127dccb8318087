// Releasing an object in the wrong way, or with the wrong size, is reported.
//
// RUN: %clangxx_plain -w -c %s -o %t.o
// RUN: %clangxx_heap %t.o -o %t
// RUN: %run %heap %t 0 | FileCheck %s --check-prefix=FAMILY -DHOW=free -DFROM=new
// RUN: %run %heap %t 1 | FileCheck %s --check-prefix=FAMILY -DHOW=delete -DFROM=malloc
// RUN: %run %heap %t 2 | FileCheck %s --check-prefix=FAMILY -DHOW=delete -DFROM=new[]
// RUN: %run %heap %t 3 | FileCheck %s --check-prefix=FAMILY -DHOW=delete[] -DFROM=new
// FAMILY: ERROR: Backstop: alloc-dealloc-mismatch
// FAMILY: [[HOW]] of the 64-byte object at 0x{{[0-9a-f]+}}, from [[FROM]],
// FAMILY: KILLED BY SIGABRT
//
// RUN: %run %heap %t 4 | FileCheck %s --check-prefix=SIZE -DHOW=delete
// RUN: %run %heap %t 5 | FileCheck %s --check-prefix=SIZE -DHOW=delete[]
// RUN: %run %heap %t 6 | FileCheck %s --check-prefix=SIZE -DHOW=free
// SIZE: ERROR: Backstop: new-delete-type-mismatch
// SIZE: [[HOW]] of 8 bytes for the 64-byte object
// SIZE: KILLED BY SIGABRT
//
// Each check has a switch, and glibc notices nothing.
// RUN: %heap BACKSTOP_OPTIONS=%heap_options:heap_check_mismatch=0 %t 0123
// RUN: %heap BACKSTOP_OPTIONS=%heap_options:heap_check_size=0 %t 456
// RUN: %if preloaded %{ %t 012345 %}

#include <new>
#include <stdlib.h>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((weak)) void free_sized(void *, size_t) noexcept;

struct Base {
  char First[8];
};
struct Derived : Base {
  char Rest[56];
};

static void misuse(char Which) {
  constexpr std::align_val_t Wide{64};
  switch (Which) {
  case '0':
    return free(new Derived);
  case '1':
    return delete static_cast<Derived *>(malloc(64));
  case '2':
    return operator delete(new (std::nothrow) char[64]);
  case '3':
    return operator delete[](operator new(64, Wide), Wide);
  case '4':
    return delete static_cast<Base *>(new Derived);
  case '5':
    return operator delete[](operator new[](64, Wide), 8, Wide);
  default:
    return free_sized(malloc(64), 8);
  }
}

int main(int, char **Argv) {
  for (const char *Which = Argv[1]; *Which; ++Which)
    misuse(*Which);
}
