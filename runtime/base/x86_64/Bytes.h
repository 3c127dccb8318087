//===- Bytes.h - Copying and filling bytes without a call -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_BASE_X86_64_BYTES_H
#define BACKSTOP_BASE_X86_64_BYTES_H

#include "base/Base.h"

namespace backstop::arch {

BACKSTOP_INLINE void copyBytes(void *To, const void *From, size_t Size) {
  asm volatile("rep movsb" : "+D"(To), "+S"(From), "+c"(Size) : : "memory");
}

BACKSTOP_INLINE void fillBytes(void *To, int Value, size_t Size) {
  asm volatile("rep stosb" : "+D"(To), "+c"(Size) : "a"(Value) : "memory");
}

} // namespace backstop::arch

#endif // BACKSTOP_BASE_X86_64_BYTES_H
