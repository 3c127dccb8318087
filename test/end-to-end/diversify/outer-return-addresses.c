// __builtin_return_address is right at every level, under either disguise.
//
// DEFINE: %{check} = %seed=1 -Wno-frame-address %s -o %t && %t
// RUN: %clang_diversify -O0 %xor %{check}
// RUN: %clang_diversify -O2 %xor %hide -fPIC %{check}
// RUN: %clang_diversify -O0 %decoy %{check}
// RUN: %clang_diversify -O2 %decoy -static %{check}

#define FRAME __attribute__((noinline, disable_tail_calls))

static void *volatile OfOuter, *volatile OfMiddle;

FRAME static int isWrong(void) {
  return __builtin_return_address(1) != OfMiddle ||
         __builtin_return_address(2) != OfOuter;
}

FRAME static int middle(void) {
  OfMiddle = __builtin_return_address(0);
  return isWrong();
}

FRAME static int outer(void) {
  OfOuter = __builtin_return_address(0);
  return middle();
}

int main(void) { return outer(); }
