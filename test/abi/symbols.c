// The runtime or a linker script defines every symbol of abi/Symbols.def.

// RUN: llvm-nm --quiet --defined-only --extern-only --just-symbol-name \
// RUN:   %build/lib/backstop/*.[ao] > %t.defined
// RUN: sed -n 's/.*HIDDEN(\([a-z_]*\) =.*/\1/p' %build/lib/backstop/*.ld >> %t.defined
// RUN: %clang_plain -I%root %s -o %t && %t < %t.defined | count 0

// A symbol that the runtime renames is noticed.
// RUN: sed 's/check_iovec_trap/check_vector_trap/' %t.defined | %t | FileCheck %s
// CHECK: __backstop_xom_check_iovec_trap

#include <stdio.h>
#include <string.h>

static char Defined[1 << 20] = "\n";

/// Prints \p Name unless it is among those that were read, followed by \p End.
static void require(const char *Name, const char *End) {
  char Line[128];
  snprintf(Line, sizeof(Line), "\n%s%s", Name, End);
  if (!strstr(Defined, Line))
    puts(Name);
}

int main(void) {
  if (!fread(Defined + 1, 1, sizeof(Defined) - 2, stdin) || !feof(stdin))
    return 1;
#define BACKSTOP_SYMBOL(Id, Name) require(Name, "\n");
#define BACKSTOP_SYMBOL_PREFIX(Id, Prefix) require(Prefix, "");
#define BACKSTOP_SYMBOL_BY_RESPONSE(Id, Before, After)                         \
  require(Before "recover" After, "\n");                                       \
  require(Before "abort" After, "\n");                                         \
  require(Before "trap" After, "\n");
#include "abi/Symbols.def"
  return 0;
}
