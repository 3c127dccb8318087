// An exception passes through code of the large model, although lld would put
// that and the runtime on different sides of the unwind table's index.
//
// RUN: %clangxx_plain -O2 -DHOST -c %s -o %t.o
// DEFINE: %{link} = -fuse-ld=lld -shared %t.pic.o -o %t.so && %clangxx_plain %t.o %t.so -o %t && %t
// RUN: %clangxx_shadowstack -O2 -mcmodel=large -fPIC -c %s -o %t.pic.o
// RUN: %clangxx_shadowstack %{link}
// RUN: %clangxx_shadowstack -fuse-ld=lld %t.o %t.pic.o -o %t && %t
// RUN: %clangxx_plain -O2 -mcmodel=large -fPIC -c %s -o %t.pic.o
// RUN: %clangxx_splitstack %{link}
//
// A linker script of the user's decides for itself.
// RUN: %clangxx_shadowstack -### -fuse-ld=lld %t.o -Wl,-T,own.ld 2>&1 | not grep large-lld

int passOn(int (*Function)());

#ifdef HOST
int main() {
  try {
    return passOn([]() -> int { throw 1; });
  } catch (int) {
    return 0;
  }
}
#else
int passOn(int (*Function)()) { return Function() + 1; }
#endif
