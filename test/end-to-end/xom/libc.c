// libc is not handed a pointer to code, even where there are no keys.
//
// RUN: %every_mode %s
// RUN: %clang_xom -O2 %checks -fno-builtin -static %s -o %t
// RUN: %t stopped

#define _GNU_SOURCE
#include "Inputs/readers.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <wchar.h>

static _Alignas(8) char Out[Size];

static uint64_t copied(void) { return *(volatile uint64_t *)Out; }

#define COPIER(Name, Call)                                                     \
  READER(Name) {                                                               \
    (void)(Call);                                                              \
    return copied();                                                           \
  }

COPIER(viaMemcpy, memcpy(Out, P, OPAQUE(20)))
COPIER(viaLargeMemcpy, memcpy(OPAQUE(&*Out), P, 2000))
COPIER(viaMemmove, memmove(Out, P, OPAQUE(20)))
COPIER(viaMempcpy, OPAQUE(mempcpy(Out, P, OPAQUE(20))))
COPIER(viaWmemcpy, wmemcpy((wchar_t *)Out, (wchar_t *)P, OPAQUE(4)))
// NOLINTBEGIN(bugprone-not-null-terminated-result)
COPIER(viaStrcpy, strcpy(Out, P))
COPIER(viaStrncpy, strncpy(Out, P, OPAQUE(20)))
COPIER(viaStrcat, (Out[0] = 0, strcat(OPAQUE(&*Out), P)))
// NOLINTEND(bugprone-not-null-terminated-result)
COPIER(viaSnprintf, snprintf(Out, 99, "%d %f %.9s", 1, 2.0, P))
COPIER(viaFormat, snprintf(Out, 99, OPAQUE(&*P), 0))
COPIER(viaUnknownFormat, snprintf(Out, 99, OPAQUE(&*"%6$s%1$d%2$d%3$d%4$d%5$d"),
                                  1, 2, 3, 4, 5, P))

READER(viaStrlen) { return strlen(P); }
READER(viaStrchr) { return strchr(P, OPAQUE('A')) - P; }
READER(viaStrcmp) { return strcmp(OPAQUE(&*"07"), P) < 0; }
READER(viaStrdup) { return *OPAQUE(strdup(P)); }
READER(viaStrtol) { return strtol(P, NULL, 10); }
READER(viaMemcmp) { return memcmp("07", P, OPAQUE(2)) == 0; }
READER(viaMemchr) { return (char *)memchr(P, 0, OPAQUE(Size)) - P; }

static int printTo(char *To, const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  int Length = vsnprintf(To, 99, Format, Arguments);
  va_end(Arguments);
  return Length;
}
COPIER(viaVsnprintf, printTo(Out, "%s", P))

// Output goes to one end of a pair of sockets, and is read from the other.
#define WRITER(Name, Call)                                                     \
  READER(Name) {                                                               \
    int Ends[2];                                                               \
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, Ends))                             \
      abort();                                                                 \
    int Fd = Ends[0];                                                          \
    FILE *Stream = fdopen(Fd, "w");                                            \
    if ((long)(Call) < 0 || fclose(Stream) || read(Ends[1], Out, 8) != 8)      \
      abort();                                                                 \
    return copied();                                                           \
  }

WRITER(viaWrite, write(Fd, P, 8))
WRITER(viaSend, send(Fd, P, 8, 0))
WRITER(viaFwrite, fwrite(P, 2, 4, Stream))
WRITER(viaFputs, fputs(P, Stream))
WRITER(viaFprintf, fprintf(Stream, "<%s>", P))
WRITER(viaWritev, writev(Fd, (struct iovec[]){{"a", 1}, {P, 8}}, 2))
WRITER(viaSendmsg, sendmsg(Fd,
                           &(struct msghdr){.msg_iov = &(struct iovec){P, 8},
                                            .msg_iovlen = 1},
                           0))
