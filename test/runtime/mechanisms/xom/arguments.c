// The checks of formats and of scatter lists find a pointer to code wherever
// libc would, and nowhere else.
//
// RUN: %clang_xom %checks -w -O1 -fno-builtin %s -o %t && %t

#include "Inputs/code.h"

#include <backstop/backstop.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/uio.h>

void __backstop_xom_check_format_abort(const char *, va_list);
void __backstop_xom_check_iovec_abort(const struct iovec *, int);
void __backstop_xom_check_msghdr_abort(const struct msghdr *);

static volatile int Asked;
static char Text[256];

static int allow(const struct backstop_violation *What) {
  ++Asked;
  return BACKSTOP_ALLOW_READ;
}

#define EXPECT(Count, Call)                                                    \
  do {                                                                         \
    Asked = 0;                                                                 \
    Call;                                                                      \
    REQUIRE(Asked == (Count));                                                 \
  } while (0)

static void checkOnly(const char *Format, ...) {
  va_list List;
  va_start(List, Format);
  __backstop_xom_check_format_abort(Format, List);
  va_end(List);
}

static void viaList(const char *Format, ...) {
  va_list List;
  va_start(List, Format);
  vsnprintf(Text, sizeof(Text), Format, List);
  va_end(List);
}

// libc is the judge: the check fires exactly if the code's text comes out.
#define AGREES(...)                                                            \
  do {                                                                         \
    EXPECT(!!strstr(Text, "CODE"), snprintf(Text, sizeof(Text), __VA_ARGS__)); \
    char First[sizeof(Text)];                                                  \
    strcpy(First, Text);                                                       \
    EXPECT(!!strstr(Text, "CODE"), viaList(__VA_ARGS__));                      \
    REQUIRE(is(First, Text));                                                  \
  } while (0)

#define TEN 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
#define NINE_DOUBLES 1., 2., 3., 4., 5., 6., 7., 8., 9.

int main(void) {
  __backstop_set_violation_handler(allow);
  const char *C = Code;
  EXPECT(1, checkOnly(C));
  AGREES("%s", C);
  AGREES("%p %s %%s %m", C, "data", C);
  AGREES("%s %s", NULL, C);
  AGREES("%-*.*s|%hhd %zu %lld %s", 5, 2, "data", 1, 2L, 3LL, C);
  AGREES("%g %d %Lg %d %d %d %llg %s", 1.5, 1, 2.5L, 2, 3, 4, 3.5L, C);
  REQUIRE(is(Text, "1.5 1 2.5 2 3 4 3.5 CODE"));
  AGREES("%d%d%d%d%d %g%g%g%g%g%g%g%g%g %s", 1, 2, 3, 4, 5, NINE_DOUBLES, C);
  AGREES("%2$s %1$p", C, "data");
  AGREES("%3$*1$.*2$s", 1, 9, C);
  AGREES("%7$s %6$Lg", 1, 2, 3, 4, 5, 1.5L, C);
  AGREES("%s %2$d %s", C, "data");
  AGREES("%d %y %s", 1, C);
  AGREES("%71$s", TEN, TEN, TEN, TEN, TEN, TEN, TEN, C);
  AGREES("%72$s %1$Lg", 1.5L, TEN, TEN, TEN, TEN, TEN, TEN, TEN, C);
  AGREES("%70$p", TEN, TEN, TEN, TEN, TEN, TEN, TEN, C);
  double AsDouble;
  memcpy(&AsDouble, (const void *)&C, sizeof(C));
  AGREES("%1$s %1$.0g", AsDouble);

  EXPECT(2, checkOnly("%ls %S", C, C));
  EXPECT(0, checkOnly(NULL));
  EXPECT(0, checkOnly("%2000000000$s %99999999999999999999$d %", 0));

  struct iovec Vector[] = {{Text, 1}, {(void *)C, 0}, {(void *)C, 1}};
  EXPECT(0, __backstop_xom_check_iovec_abort(Vector, 2));
  EXPECT(1, __backstop_xom_check_iovec_abort(Vector, 3));
  EXPECT(0, __backstop_xom_check_iovec_abort(Vector, -1));
  EXPECT(0, __backstop_xom_check_iovec_abort(Vector, 1 << 20));
  EXPECT(0, __backstop_xom_check_iovec_abort(NULL, 1));
  struct msghdr Message = {(void *)C, 1, Vector, 3, (void *)C, 1};
  EXPECT(3, __backstop_xom_check_msghdr_abort(&Message));
  EXPECT(0, __backstop_xom_check_msghdr_abort(NULL));
}
