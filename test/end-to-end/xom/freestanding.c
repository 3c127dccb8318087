// With no runtime, the user supplies a bound and a handler.
//
// RUN: echo 'ENTRY(_start) SECTIONS { . = 0x400000; .text : { *(.text*) }' \
// RUN:   '. = 0x700000; __backstop_xom_bound = .; .rodata : { *(.rodata*) }' \
// RUN:   '/DISCARD/ : { *(.note*) } }' > %t.ld
// DEFINE: %{bare} = -ffreestanding -nostdlib -static -fno-pie -T %t.ld %s -o %t
// RUN: %clang_plain -O2 %{bare} && %t | FileCheck %s --check-prefix=CONTROL
// RUN: %clang_xom -O2 %{bare} && %t | FileCheck %s
// RUN: %clang_xom -O0 %opt=0 -fuse-ld=lld %{bare} && %t | FileCheck %s
// CONTROL: {{^}}data code intact{{$}}
// CHECK: {{^}}data handler code intact{{$}}

// RUN: %clang_xom -O2 -ffreestanding -fPIC -c %s -o %t.o
// RUN: llvm-nm -u %t.o | FileCheck %s --check-prefix=NEEDS --implicit-check-not=backstop
// NEEDS: U __backstop_xom_bound

__asm__(".text\nSecret: .ascii \"code \"");
extern const char Secret[];

static void say(const char *Text, long Length) {
  long Call = 1;
  __asm__ volatile("syscall"
                   : "+a"(Call)
                   : "D"(1), "S"(Text), "d"(Length)
                   : "rcx", "r11", "memory");
}

/// Allows the read by returning, and uses its right to overwrite registers.
void __backstop_xom_handler(const void *Address) {
  __asm__ volatile("xorps %%xmm0, %%xmm0; xor %%edi, %%edi; xor %%r8d, %%r8d" ::
                       : "xmm0", "rdi", "r8");
  if (Address == Secret && (unsigned long)__builtin_frame_address(0) % 16 == 0)
    say("handler ", 8);
}

__attribute__((weak)) double show(const char *Text, double Kept) {
  unsigned long Word = *(const volatile unsigned long *)Text;
  say((const char *)&Word, 5);
  return Kept;
}

// NOLINTNEXTLINE(readability-identifier-naming)
__attribute__((force_align_arg_pointer)) void _start(void) {
  if (show("data    ", 1.5) + show(Secret, 2) == 3.5)
    say("intact\n", 7);
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
}
