//===- Peek.cpp - Reading memory that may not be there --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Peek.h"
#include "arch/x86_64/CPU.h"
#include "os/Memory.h"

namespace backstop {

bool isReadable(uintptr_t Address) {
  // Valgrind complains of the probe, and reads nothing.
  if (arch::runsOnValgrind())
    return !os::advise(alignDown(Address, PageSize), PageSize,
                       os::Advice::PopulateRead);
  // The word is aligned so that the probe stays within the page.
  return os::probeRead(alignDown(Address, sizeof(SignalSet))) == -EINVAL;
}

bool peekBytes(uintptr_t Address, void *To, size_t Size) {
  uintptr_t Last = Address + Size - 1;
  if (!isReadable(Address) ||
      (Last / PageSize != Address / PageSize && !isReadable(Last)))
    return false;
  copyBytes(To, reinterpret_cast<const void *>(Address), Size);
  return true;
}

} // namespace backstop
