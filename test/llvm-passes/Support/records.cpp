// A linked file has one record for each function that is in it, with its exact
// address and size, and keeps them when it is stripped.
//
// DEFINE: %{flags} =
// DEFINE: %{check} = %clangxx_shadowstack -O2 -ffunction-sections -Wl,--gc-sections %{flags} \
// DEFINE:     -fsanitize-trap=shadowstack %s %t.o -o %t && strip %t -o %t.stripped && \
// DEFINE:   python3 %S/Inputs/records.py %t.stripped %t | FileCheck %s --match-full-lines --implicit-check-not=version
//
// RUN: %clangxx_shadowstack -O2 -ffunction-sections -fsanitize-trap=shadowstack -DSECOND -c %s -o %t.o
// REDEFINE: %{flags} = -fuse-ld=bfd
// RUN: %{check}
// REDEFINE: %{flags} = -fuse-ld=lld -static
// RUN: %{check}
// REDEFINE: %{flags} = -fuse-ld=bfd -fno-integrated-as
// RUN: %{check}
//
// The section is not loaded.
// RUN: llvm-readelf -S %t | FileCheck %s --check-prefix=SECTION
// SECTION: .gnu.build.attributes_backstop.functions PROGBITS 0000000000000000 {{.*}} L
//
// CHECK: excluded version=2 mechanism=1 outcome=6 flags=0
// CHECK: main version=2 mechanism=1 outcome=1 flags=1
// CHECK: second version=2 mechanism=1 outcome=4 flags=1
// CHECK: shared version=2 mechanism=1 outcome=2 flags=1

extern "C" {
[[gnu::noinline]] inline void shared(volatile int *Target) { *Target = 0; }
void second(volatile int *Target);

#ifdef SECOND
void second(volatile int *Target) { shared(Target); }
void unused(volatile int *Target) { *Target = 1; }
#else
[[gnu::noinline, clang::disable_sanitizer_instrumentation]] void
excluded(volatile int *Target) {
  *Target = 2;
}
#endif
}

#ifndef SECOND
int main() {
  volatile int Value;
  excluded(&Value);
  shared(&Value);
  second(&Value);
  return Value;
}
#endif
