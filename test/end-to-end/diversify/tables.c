// A pointer to a function, and an entry of a table of labels, lead only to a jump.
// Under range checks the unwind tables cannot be read.
//
// RUN: %backstop_clang -O2 %s -o %t && %t | FileCheck %s -DJUMPS=0 -DTABLES=read
// RUN: %clang_diversify %seed=1 -O2 %s -o %t && %t | FileCheck %s -DJUMPS=4 -DTABLES=read
// DEFINE: %{checked} = %clang_diversify %seed=1 -O2 -fsanitize=xom %s -o %t
// DEFINE: %{stopped} = %t | FileCheck %s -DJUMPS=4 -DTABLES=code-read
// RUN: %{checked} && %{stopped}
// RUN: %{checked} -fuse-ld=lld -static && %{stopped}
// RUN: %{checked} -fuse-ld=lld -fPIC && %{stopped}
// CHECK: [[JUMPS]] jumps, [[TABLES]]{{$}}
//
// RUN: %clang_diversify %seed=1 -O2 -S %s -o %t.s && cat %t.s %t.s | FileCheck %s --check-prefix=SWITCH

#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_XOM__
#include <backstop/backstop.h>
#define memcpy __backstop_copy_code
#endif

static int Jumps;
volatile int Sink;

static void count(const void *Code) {
  unsigned char Opcode;
  memcpy(&Opcode, Code, 1);
  Jumps += Opcode == 0xe9 || Opcode == 0xeb;
}

__attribute__((noinline)) static void interpret(const char *Program) {
  static const void *const Labels[] = {&&add, &&twice, &&stop};
  for (int I = 0; I != 3; ++I)
    count(Labels[I]);
  goto *Labels[*Program++ - '0'];
add:
  ++Sink;
  goto *Labels[*Program++ - '0'];
twice:
  Sink *= 2;
  goto *Labels[*Program++ - '0'];
stop:
  --Sink;
}

// SWITCH: {{^}}.LJTI{{.*}}:
// SWITCH-NEXT: .long [[FIRST:.LBB[0-9_]+]]-
// SWITCH: {{^}}[[FIRST]]:
// SWITCH-NEXT: jmp
int choose(int Case) {
  switch (Case) {
  case 0:
    return ++Sink;
  case 1:
    return Sink *= 3;
  case 2:
    return Sink ^= 5;
  case 3:
    return Sink - 7;
  default:
    return 0;
  }
}

#ifdef __SANITIZE_XOM__
static int onViolation(const struct backstop_violation *What) {
  _exit(puts(What->kind) < 0 || fflush(stdout));
}
#endif

static int readUnwindTable(struct dl_phdr_info *Module, size_t Size,
                           void *Unused) {
  (void)Size, (void)Unused;
  for (int I = 0; I != Module->dlpi_phnum; ++I)
    if (Module->dlpi_phdr[I].p_type == PT_GNU_EH_FRAME &&
        *(volatile char *)(Module->dlpi_addr + Module->dlpi_phdr[I].p_vaddr) ==
            1)
      puts("read");
  return 1;
}

int main(void) {
#ifdef __SANITIZE_XOM__
  __backstop_set_violation_handler(onViolation);
#endif
  const char *volatile Program = "0102";
  interpret(Program);
  count((void *)choose);
  printf("%d jumps, ", Jumps);
  dl_iterate_phdr(readUnwindTable, NULL);
  return Sink != 2;
}
