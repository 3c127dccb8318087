// Both mechanisms in one program. A mismatch is traced with the key on, and
// BACKSTOP_ALLOW_READ does not excuse it.
//
// RUN: %clang_xom -fsanitize=shadowstack -g -c %s -o %t.o
// RUN: %clang_xom -fsanitize=shadowstack %t.o -o %t
// RUN: %run BACKSTOP_OPTIONS= %t | FileCheck %s --check-prefixes=CHECK,STACK
// RUN: %clang_xom -fsanitize=shadowstack %t.o -static-pie -o %t && %run %t | FileCheck %s
// CHECK:      read C, asked 1
// CHECK:      ERROR: Backstop: return-address-mismatch
// STACK:      #0 {{.*}} in overwrite
// STACK-NEXT: #1 {{.*}} in main
// CHECK:      KILLED BY SIGABRT

#include "Inputs/code.h"

#include <backstop/backstop.h>

static volatile int Asked;

const char *__backstop_default_options(void) { return "color=never"; }

static int allow(const struct backstop_violation *What) {
  ++Asked;
  return BACKSTOP_ALLOW_READ;
}

static void overwrite(void) {
  ((volatile long *)__builtin_frame_address(0))[1] = 0x4141;
}

int main(void) {
  __backstop_set_violation_handler(allow);
  char Byte = readByte(Code);
  fprintf(stderr, "read %c, asked %d\n", Byte, Asked);
  overwrite();
}
