// LLVM may put the last reads of a variable-length array after its release. The
// checks between them must not overwrite it.
//
// DEFINE: %{input} = -Wno-vla-cxx-extension -no-pie %s -o %t
// RUN: %clangxx_plain -O1 %{input} && %t
// RUN: %clangxx_xom -O1 %{input} && %t
// RUN: %clangxx_xom -O1 -fsanitize-xom-opt=0 %{input} && %t
// RUN: %clangxx_splitstack -O1 %isolate %{input} && %t

static volatile long Three = 3;

static long addThree(long Value) { return Value + Three; }
static long (*volatile Opaque)(long) = addThree;

struct Guard {
  ~Guard() { Three = 3; }
};

__attribute__((always_inline)) static long sum(long Count) {
  volatile long Array[Count];
  Array[Count - 1] = 9;
  Array[Count - 2] = 8;
  long Factor;
  {
    const Guard Scope;
    Factor = Opaque(Count);
  }
  return Factor * 1234567 + Array[Count - 1] * 3 + Array[Count - 2] * 5;
}

// The call that follows keeps the release from being dropped.
int main() {
  return Opaque(sum(Three + 7)) != 13 * 1234567 + 9 * 3 + 8 * 5 + 3;
}
