// The format check follows the glibc that runs: its C23 conversions, if it has
// them, and those that the program registers.
//
// RUN: %clang_xom %checks -w -O1 -fno-builtin %s -o %t && %t
// RUN: %clang_xom %checks -w -O1 -fno-builtin -static %s -o %t && %t

#include "Inputs/code.h"

#include <backstop/backstop.h>
#include <printf.h>
#include <stdarg.h>

static volatile int Reports;
static char Text[256];

static int count(const struct backstop_violation *What) {
  ++Reports;
  return BACKSTOP_ALLOW_READ;
}

// There is a report exactly if glibc prints the code.
#define AGREES(...)                                                            \
  do {                                                                         \
    Reports = 0;                                                               \
    snprintf(Text, sizeof(Text), __VA_ARGS__);                                 \
    REQUIRE(!Reports == !strstr(Text, "CODE"));                                \
  } while (0)

static int printMark(FILE *Stream, const struct printf_info *Info,
                     const void *const *Values) {
  return fputc('@', Stream) != EOF;
}

// Takes a pointer, and with "#" a second one.
static int takePointers(const struct printf_info *Info, size_t Room, int *Types,
                        int *Sizes) {
  // The check must keep printf's arguments across this call.
  __asm__ volatile("xorps %%xmm0, %%xmm0" : : : "xmm0");
  for (size_t I = 0; I < Room && I <= Info->alt; ++I)
    Types[I] = PA_POINTER;
  return 1 + Info->alt;
}

static int RealType;

static void fetchReal(void *To, va_list *List) {
  *(double *)To = va_arg(*List, double);
}

static int takeReal(const struct printf_info *Info, size_t Room, int *Types,
                    int *Sizes) {
  *Types = RealType;
  *Sizes = sizeof(double);
  return 1;
}

int main(void) {
  __backstop_set_violation_handler(count);
  const char *C = Code;
  AGREES("%w32d %s", C, "data");
  AGREES("%w32d %s", "data", C);
  AGREES("%w00000000000000000000000000000000000032d %s", "data", C);
  AGREES("%b %s", C, "data");
  AGREES("%#B %s", "data", C);
  AGREES("%w32%s %s", "data", C);
  AGREES("%d%d%d%.0w64f %.8s", 1, 2, 3, C, 0.0L, C);
  AGREES("%d%d%d%.0wf16f %.8s", 1, 2, 3, "data", 0.0L, C);

  register_printf_specifier('Y', printMark, takePointers);
  AGREES("%g %Y %s", 1.5, C, "data");
  REQUIRE(is(Text, "1.5 @ data"));
  AGREES("%Y %s", "data", C);
  REQUIRE(Reports);
  AGREES("%#Y %s", C, C, "data");
  AGREES("%#9Y%s", "data", "data", C);
  REQUIRE(Reports);
  AGREES("%2$s %1$Y", C, "data");

  // Standard letters get new meanings.
  register_printf_specifier('S', printMark, takePointers);
  register_printf_specifier('A', printMark, takePointers);
  AGREES("%S", C);
  AGREES("%A %s", C, "data");

  RealType = register_printf_type(fetchReal);
  register_printf_specifier('R', printMark, takeReal);
  AGREES("%R %s %p", 1.5, "data", C);
  AGREES("%2$s %1$R %3$p", 1.5, "data", C);
  AGREES("%s %R", C, 1.5);
  REQUIRE(Reports);
}
