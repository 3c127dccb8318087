//===- Peek.cpp - Reading memory that may not be there --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Peek.h"

namespace backstop {

bool peekBytes(uintptr_t Address, void *To, size_t Size) {
  uintptr_t Last = Address + Size - 1;
  if (!isReadable(Address) ||
      (Last / PageSize != Address / PageSize && !isReadable(Last)))
    return false;
  copyBytes(To, reinterpret_cast<const void *>(Address), Size);
  return true;
}

} // namespace backstop
