// A library reads its constants although its unprotected host has blocked
// SIGSEGV. The rest of its code stays hidden.
//
// RUN: %clang_xom -O1 -fPIC -shared -DLIBRARY %s -o %t.so
// RUN: %clang_plain %s %t.so -o %t && %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -fPIC -shared -DLIBRARY -fuse-ld=lld -fsanitize=splitstack %s -o %t.so
// RUN: %t %if pkeys %{ keys %}
//
// Constants may also come straight after the start files' code.
// RUN: %clang_xom -O1 -fPIC -shared -DLIBRARY -DFIRST %s -o %t.so
// RUN: %t %if pkeys %{ keys %}
// RUN: %clang_xom -O1 -fPIC -shared -DLIBRARY -DFIRST -fuse-ld=lld %s -o %t.so
// RUN: %t %if pkeys %{ keys %}

#include "Inputs/code.h"

#include <signal.h>

int readConstant(void);
const char *findCode(void);

#ifdef LIBRARY
#define TABLE "Table: .fill 16, 1, 7\n"
#ifdef FIRST
#define BEFORE ".pushsection .text\n" TABLE
#define AFTER ""
#else
#define BEFORE ".pushsection .text.constants, \"ax\", @progbits\n"
#define AFTER TABLE
#endif

// clang-format off
__asm__(BEFORE
        ".globl readConstant\n"
        ".type readConstant, @function\n"
        "readConstant: .cfi_startproc\n"
        "movzbl Table(%rip), %eax; ret\n"
        ".cfi_endproc\n"
        AFTER
        "Distant: .cfi_startproc; .fill 8192, 1, 0xcc; .cfi_endproc\n"
        ".popsection");
// clang-format on
extern const char Distant[] __attribute__((visibility("hidden")));

const char *findCode(void) { return Distant + 4096; }
#else
int main(int Argc, char **Argv) {
  sigset_t All;
  sigfillset(&All);
  sigprocmask(SIG_SETMASK, &All, NULL);
  REQUIRE(readConstant() == 7 && isReadable(findCode()) == (Argc == 1));
}
#endif
