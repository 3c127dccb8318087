// Short copies, fills and comparisons give libc's results without a crossing,
// and touch no byte outside their operands.
//
// DEFINE: %{test} = %s -o %t && %build/bin/backstop-verify %t && %t
// RUN: %clang_splitstack -O2 %{test}
// RUN: %clang_splitstack -Os -fno-plt %isolate %{test}
// RUN: %clang_splitstack -O2 -fno-pie -no-pie %{test}
// RUN: %clang_splitstack -O2 -static %{test}
//
// A definition in the same module gets every call.
// RUN: %clang_splitstack -O2 -DCOUNTER -c %s -o %t.o
// RUN: %clang_splitstack -O2 -DCOUNTED %t.o -Wl,--wrap=strcmp,--defsym=__wrap_strcmp=countingCompare %{test}
// RUN: %clang_plain -O2 -DCOUNTER -c %s -o %t.o
// RUN: %clang_splitstack -O2 -DCOUNTED %t.o -Wl,--wrap=strcmp,--defsym=__wrap_strcmp=countingCompare %{test}
//
// So does one in another, where the compiler may not assume what it means.
// RUN: %clang_plain -O2 -DCOUNTER -DcountingCompare=strcmp -fno-builtin -fPIC -shared %s -o %t.so
// RUN: %clang_splitstack -O2 -DCOUNTED -fno-builtin %t.so %{test}
// RUN: %clang_splitstack -O2 -DCOUNTED -fno-builtin-strcmp %t.so %{test}
// RUN: %clang_splitstack -O0 -DCOUNTED %t.so %{test}
//
// RUN: %clang_splitstack -O2 -S %s -o - | FileCheck %s
// CHECK-DAG: __backstop_splitstack_call_bcmp
// CHECK-DAG: __backstop_splitstack_call_memmove
// CHECK-DAG: __backstop_splitstack_call_memset
// CHECK-DAG: __backstop_splitstack_call_strcmp

#ifdef COUNTER
int Comparisons;

int countingCompare(const char *One, const char *Other) {
  ++Comparisons;
  for (; *One && *One == *Other; ++One)
    ++Other;
  return (unsigned char)*One - (unsigned char)*Other;
}
#else

#include "require.h"

#include <string.h>
#include <sys/mman.h>

#define KEEP __attribute__((noinline))

enum { Page = 4096, Longest = 40, Area = 3 * Longest };

KEEP void *copy(void *To, const void *From, size_t Size) {
  return memcpy(To, From, Size);
}
KEEP void *move(void *To, const void *From, size_t Size) {
  return memmove(To, From, Size);
}
KEEP void *fill(void *To, int Byte, size_t Size) {
  return memset(To, Byte, Size);
}
KEEP int differs(const void *One, const void *Other, size_t Size) {
  return memcmp(One, Other, Size) != 0;
}
KEEP int compare(const char *One, const char *Other) {
  return strcmp(One, Other);
}

static void number(volatile char *Bytes, size_t Size) {
  for (size_t I = 0; I < Size; ++I)
    Bytes[I] = (char)(I + 100);
}

static void moveEverywhere(size_t Size) {
  char Bytes[Area];
  for (size_t To = 0; To <= 2L * Longest; ++To) {
    number(Bytes, Area);
    REQUIRE(move(Bytes + To, Bytes + Longest, Size) == Bytes + To);
    for (size_t I = 0; I < Area; ++I)
      REQUIRE(Bytes[I] == (char)((I - To < Size ? I - To + Longest : I) + 100));
  }
}

static void fillMiddle(size_t Size) {
  char Bytes[Area];
  number(Bytes, Area);
  REQUIRE(fill(Bytes + Longest, 0x1234, Size) == Bytes + Longest);
  for (size_t I = 0; I < Area; ++I)
    REQUIRE(Bytes[I] == (char)(I - Longest < Size ? 0x34 : I + 100));
}

// One block starts at an inaccessible page's end, and the other ends at one.
static void useEdges(char *First, char *Last, size_t Size) {
  number(First, Size);
  REQUIRE(fill(Last, 0, Size) == Last && copy(Last, First, Size) == Last);
  REQUIRE(!differs(First, Last, Size) && copy(First, Last, Size) == First);
  for (size_t I = 0; I < Size; ++I) {
    Last[I] ^= (char)0x80;
    REQUIRE(differs(First, Last, Size) && differs(Last, First, Size));
    Last[I] ^= (char)0x80;
  }
}

int main(void) {
  char *Pages =
      mmap(NULL, 3L * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *Open = Pages + Page;
  REQUIRE(Pages != MAP_FAILED && !mprotect(Open, Page, PROT_READ | PROT_WRITE));
  for (size_t Size = 0; Size <= Longest; ++Size) {
    moveEverywhere(Size);
    fillMiddle(Size);
    useEdges(Open, Open + Page - Size, Size);
  }

  static const char *volatile Sorted[] = {"", "a", "ab", "b", "\xe9"};
  for (int I = 0; I < 5; ++I)
    for (int J = 0; J < 5; ++J) {
      int Order = compare(Sorted[I], Sorted[J]);
      REQUIRE((Order < 0) == (I < J) && (Order > 0) == (I > J));
    }
#ifdef COUNTED
  extern int Comparisons;
  REQUIRE(Comparisons >= 25);
#endif
  return 0;
}
#endif
