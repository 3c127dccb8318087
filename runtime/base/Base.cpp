//===- Base.cpp - Bytes and strings ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime needs few string routines, and they are small rather than fast.
//
//===----------------------------------------------------------------------===//

#undef BACKSTOP_REDIRECT_BUILTINS
#include "base/Base.h"
#include "base/x86_64/Bytes.h"

extern "C" void *__backstop_internal_memcpy(void *To, const void *From,
                                            size_t Size) {
  backstop::copyBytes(To, From, Size);
  return To;
}

extern "C" void *__backstop_internal_memset(void *To, int Value, size_t Size) {
  backstop::arch::fillBytes(To, Value, Size);
  return To;
}

namespace backstop {

void copyBytes(void *To, const void *From, size_t Size) {
  arch::copyBytes(To, From, Size);
}

size_t stringLength(const char *String) {
  return findOrEnd(String, '\0') - String;
}

bool stringsEqual(const char *A, const char *B) {
  const char *Rest = skipPrefix(A, B);
  return Rest && !*Rest;
}

const char *skipPrefix(const char *String, const char *Prefix) {
  while (*Prefix)
    if (*String++ != *Prefix++)
      return nullptr;
  return String;
}

const char *findOrEnd(const char *String, char Wanted) {
  while (*String && *String != Wanted)
    ++String;
  return String;
}

uint64_t consumeNumber(const char *&Cursor, unsigned Radix) {
  for (uint64_t Value = 0;; ++Cursor) {
    unsigned Digit = Radix;
    if (*Cursor >= '0' && *Cursor <= '9')
      Digit = *Cursor - '0';
    else if (*Cursor >= 'a' && *Cursor <= 'f')
      Digit = *Cursor - 'a' + 10;
    if (Digit >= Radix)
      return Value;
    Value = Value * Radix + Digit;
  }
}

} // namespace backstop
