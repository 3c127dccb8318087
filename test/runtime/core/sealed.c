// Options, the handler and the search path are kept only in read-only memory,
// and a report gives nothing away about the shadow.

// RUN: %clang_shadowstack -O2 -fsanitize-recover=shadowstack %s -o %t
// RUN: %run BACKSTOP_OPTIONS=strip_path_prefix=-marker- %t | FileCheck %s
// CHECK: option: 1 read-only, 0 writable
// CHECK-NEXT: handler: 1 read-only, 0 writable
// CHECK: ==CONTINUING
// CHECK-NEXT: shadow addresses: 0 printed, 0 left behind

#include "hijack.h"

#include <asm/prctl.h>
#include <backstop/backstop.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

extern char __bss_start[];
extern char _end[]; // NOLINT(readability-identifier-naming)
static int Printed;

static int handle(const struct backstop_violation *Violation) {
  return Violation ? BACKSTOP_PRINT_REPORT : BACKSTOP_SUPPRESS_REPORT;
}

// The kernel refuses to read a file into read-only memory.
static int isWritable(char *Byte) {
  int Pipe[2];
  if (pipe(Pipe) || write(Pipe[1], Byte, 1) != 1)
    abort();
  return read(Pipe[0], Byte, 1) == 1;
}

static void findCopies(const char *Name, const void *Bytes, size_t Size) {
  int Count[2] = {0};
  for (char *At = __bss_start; At + Size <= _end; ++At)
    if (!memcmp(At, Bytes, Size))
      ++Count[isWritable(At)];
  fprintf(stderr, "%s: %d read-only, %d writable\n", Name, Count[0], Count[1]);
}

// Whether Value is the %gs base, or the shadow of this part of the stack.
static int revealsShadow(uintptr_t Value) {
  uintptr_t Base;
  syscall(SYS_arch_prctl, ARCH_GET_GS, &Base);
  uintptr_t Slot = Base + (uintptr_t)&Base / 2;
  return Value == Base || Value - Slot + (1 << 24) < (1 << 25);
}

void __sanitizer_on_print(const char *Text) {
  for (; (Text = strstr(Text, "0x")); ++Text)
    Printed += revealsShadow(strtoul(Text, NULL, 16));
}

int main(void) {
  backstop_violation_handler Handler = handle;
  __backstop_set_violation_handler(Handler);
  findCopies("option", "-marker-", 8);
  findCopies("handler", (const void *)&Handler, sizeof(Handler));

  hijack();
  int Left = 0;
  for (uintptr_t At = (uintptr_t)__bss_start & -8; At < (uintptr_t)_end;
       At += 8)
    Left += revealsShadow(*(uintptr_t *)At);
  printf("shadow addresses: %d printed, %d left behind\n", Printed, Left);
  return 0;
}
