// A function with known bytes for tests to read, and ways to read it.

#ifndef BACKSTOP_TEST_CODE_H
#define BACKSTOP_TEST_CODE_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "require.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// It starts with the string "CODE", and is never called.
__attribute__((naked, used)) static void secret(void) {
  __asm__(".asciz \"CODE\"; .fill 4096, 1, 0x90");
}

// The compiler cannot tell where this points.
static const char *volatile Code = (const char *)secret;

__attribute__((noinline, unused)) static char readByte(const char *At) {
  return *(const volatile char *)At;
}

// Asks the kernel, which no range check sees. It reads the signal set before it
// rejects the operation.
static inline int isReadable(const void *At) {
  long Result, Address = (long)At & -8L;
  register long Size __asm__("r10") = 8;
  __asm__ volatile("syscall"
                   : "=a"(Result)
                   : "a"(SYS_rt_sigprocmask), "D"(-1), "S"(Address), "d"(0),
                     "r"(Size)
                   : "rcx", "r11", "memory");
  return Result == -EINVAL;
}

static inline int is(const char *A, const char *B) { return !strcmp(A, B); }

#endif // BACKSTOP_TEST_CODE_H
