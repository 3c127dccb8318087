//===- Peek.cpp - Reading memory that may not be there --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Probes with rt_sigprocmask, which reads the signal set before it rejects a
// meaningless operation. Unlike other probes, that needs no descriptor and
// passes most sandboxes.
//
//===----------------------------------------------------------------------===//

#include "common/Peek.h"

namespace backstop {

bool isReadable(uintptr_t Address) {
  // Aligned, so that the probe stays within the page.
  return sys(SYS_rt_sigprocmask, -1, alignDown(Address, sizeof(SignalSet)),
             nullptr, sizeof(SignalSet)) == -EINVAL;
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
