//===- Sealed.cpp - Data that is read-only after start-up -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A seal that cannot be applied stops the program: it is never skipped.
//
//===----------------------------------------------------------------------===//

#include "core/Sealed.h"
#include "core/Print.h"
#include "os/Memory.h"

void backstop::setWritable(void *Pages, size_t Size, bool Writable) {
  long Result = os::protect(uintptr_t(Pages), Size,
                            PROT_READ | (Writable ? PROT_WRITE : 0));
  if (failed(Result))
    fatal("cannot-seal",
          "mprotect of the runtime's settings failed: %s\n"
          "HINT: allow mprotect in the sandbox, or raise vm.max_map_count",
          describeError(Result));
}
