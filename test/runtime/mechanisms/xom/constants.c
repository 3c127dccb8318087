// Only the pages of constants lose the key, and only to their module's own code.
// Neither a function nor the padding after one passes for a constant.
//
// REQUIRES: pkeys
// RUN: %clang_plain -O1 %s -o %t && %t function && %t padding && %t libc
// RUN: %clang_xom -O1 %s -o %t
// RUN: %run %t function | FileCheck %s
// RUN: %run %t padding | FileCheck %s
// RUN: %run %t libc | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     read 7 and 9
// CHECK:     stopped by a protection key

#include "Inputs/code.h"

#define FUNCTION(Name, Body)                                                   \
  #Name ": .cfi_startproc; " Body "; ret; .cfi_endproc\n"
#define NEW_PAGE ".balign 4096\n"
#define TABLE(Name, Value)                                                     \
  NEW_PAGE FUNCTION(before##Name, "") #Name ": .byte " #Value                  \
                                            ", 0\n" FUNCTION(after##Name, "")

// clang-format off
__asm__(".pushsection .text\n"
        TABLE(Indexed, 7) TABLE(Direct, 9) TABLE(Unread, 1)
        NEW_PAGE
        FUNCTION(readIndexed, "lea Indexed(%rip), %rax; movzbl (%rax,%rdi), %eax")
        FUNCTION(readDirect, "movzbl Direct(%rip), %eax")
        FUNCTION(findUnread, "lea Unread(%rip), %rax")
        FUNCTION(readAnywhere, "movzbl (%rdi), %eax")
        NEW_PAGE
        FUNCTION(padded, "")
        ".balign 64\n"
        FUNCTION(last, "")
        ".popsection");
// clang-format on

int readIndexed(long Index), readDirect(void), readAnywhere(const char *At);
const char *findUnread(void);
void padded(void);

int main(int Argc, char **Argv) {
  fprintf(stderr, "read %d and %d\n", readIndexed(0), readDirect());
  size_t (*volatile Length)(const char *) = strlen;
  const char *volatile Padded = (const char *)padded;
  if (is(Argv[1], "function"))
    readAnywhere(Padded);
  else if (is(Argv[1], "padding"))
    readAnywhere(Padded + 8);
  else
    Length(findUnread());
}
