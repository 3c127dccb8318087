// The names that glibc's headers put in place of a reader's are checked as that
// is, whatever the installed headers do. Stand-ins supply the newest functions.
//
// RUN: %clang_plain -O2 -DSTAND_INS -c %s -o %t.o
// RUN: %clang_plain -O2 -I%build/include %s %t.o -o %t && %t leaks
// RUN: %clang_xom -O2 %checks %s %t.o -o %t && %t

#include <stddef.h>

void *__wcpcpy_chk(wchar_t *To, const void *From, size_t Room);
void *__wcpncpy_chk(wchar_t *To, const void *From, size_t Count, size_t Room);
size_t __mbstowcs_chk(wchar_t *To, const void *From, size_t Count, size_t Room);
size_t __wcslcpy_chk(wchar_t *To, const void *From, size_t Count, size_t Room);
long __isoc23_strtoimax(const char *Text, char **End, int Radix);

#ifdef STAND_INS
size_t __wcslcpy_chk(wchar_t *To, const void *From, size_t Count, size_t Room) {
  return *To = *(const wchar_t *)From;
}
long __isoc23_strtoimax(const char *Text, char **End, int Radix) {
  return *Text;
}
#else
#include "Inputs/readers.h"

static wchar_t Out[Size];

#define COPIER(Name, ...)                                                      \
  READER(via##Name) {                                                          \
    Name(Out, __VA_ARGS__, Size);                                              \
    return *Out;                                                               \
  }

COPIER(__wcpcpy_chk, P)
COPIER(__wcpncpy_chk, P, 4)
COPIER(__mbstowcs_chk, P, 4)
COPIER(__wcslcpy_chk, P, 4)
READER(viaStrtoimax) { return __isoc23_strtoimax(P, NULL, 10); }
#endif
