// A check that compares with a register still stops a read of code, whatever
// has run since the register was loaded. The code that runs leaves a value in it
// that would let every address pass.
//
// DEFINE: %{ends} =
// DEFINE: %{expected} = --check-prefix=READ
// DEFINE: %{check} = 2>&1 | FileCheck %s %{expected}
// DEFINE: %{each} = %{ends} %t loop %{check} && %{ends} %t call %{check} && \
// DEFINE:   %{ends} %t assembly %{check} && %{ends} %t throw %{check} && %{ends} %t jump %{check}
// RUN: %clangxx_plain -O2 %s -o %t && %{each}
//
// REDEFINE: %{ends} = not --crash
// REDEFINE: %{expected} =
// DEFINE: %{stopped} = %s -o %t && %build/bin/backstop-verify %t && %{each}
// RUN: %clangxx_xom %checks -O2 %{stopped}
// RUN: %clangxx_xom %checks -O2 -fPIC %{stopped}
// RUN: %clangxx_xom %checks -O2 -fsanitize=shadowstack -fsanitize-shadowstack-layout=traditional %{stopped}
// RUN: %clangxx_xom %checks -O2 -fsanitize=splitstack %isolate %{stopped}
// RUN: %clangxx_xom %checks -O2 -S %s -o - | FileCheck %s --check-prefix=CODE
//
// READ: read the code
// CHECK-NOT: read the code
// CHECK: code-read
//
// CODE-LABEL: {{^}}follow:
// CODE: __backstop_xom_bound@GOTPCREL(%rip), %r11
// CODE: cmpq %r11,
// CODE: cmpq %r11,

#include <csetjmp>
#include <cstdio>

struct Node {
  const Node *Next;
  const volatile unsigned char *Byte;
};

static std::jmp_buf Back;

static void spoil() { asm volatile("xor %%r11d, %%r11d" ::: "r11"); }

[[gnu::noinline]] static void interrupt(char How) {
  spoil();
  if (How == 't')
    throw 0;
  if (How == 'j')
    std::longjmp(Back, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

extern "C" [[gnu::noinline]] int follow(const Node *At, char How) {
  int Sum = 0;
  for (; At; At = At->Next) {
    Sum += *At->Byte;
    if (How == 'a')
      spoil();
    try {
      if (How == 'c' || How == 't')
        interrupt(How);
    } catch (int) {
      ++Sum;
    }
  }
  return Sum;
}

[[gnu::noinline]] static int followAfterJump(const Node *volatile At) {
  volatile int Sum = *At->Byte;
  if (!setjmp(Back)) // NOLINT(modernize-avoid-setjmp-longjmp)
    interrupt('j');
  return Sum + *At->Next->Byte;
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int, char **Argv) {
  const Node Code = {nullptr, reinterpret_cast<const unsigned char *>(follow)};
  const unsigned char Harmless = 1;
  const Node Data = {&Code, &Harmless};
  const char How = Argv[1][0];
  if (How == 'j')
    followAfterJump(&Data);
  else
    follow(&Data, How);
  std::puts("read the code");
}
