//===- Forwarder.h - A function that outlasts its module --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A forwarder jumps to another function. It lies in pages of its own, so the
// program may keep its address after this copy of the runtime is unloaded.
// Those pages are read-only, except while they are changed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_FORWARDER_H
#define BACKSTOP_CORE_FORWARDER_H

#include "arch/x86_64/Jump.h"
#include "os/Memory.h"

namespace backstop {

class Forwarder {
public:
  /// The result is null if the process may not make executable memory.
  static Forwarder create(uintptr_t Target) {
    Forwarder Made = {};
    const long Pages = os::map(0, 2 * PageSize, PROT_READ | PROT_WRITE);
    if (failed(Pages))
      return Made;
    Made.Address = Pages;
    arch::writeIndirectJump(reinterpret_cast<void *>(Pages), PageSize);
    Made.redirect(Target);
    if (os::protect(Pages, PageSize, PROT_READ | PROT_EXEC))
      Made.destroy();
    return Made;
  }

  explicit operator bool() const { return Address; }
  uintptr_t address() const { return Address; }

  /// Other threads may be calling it meanwhile.
  void redirect(uintptr_t Target) const {
    const uintptr_t Word = Address + PageSize;
    if (os::protect(Word, PageSize, PROT_READ | PROT_WRITE))
      return;
    __atomic_store_n(reinterpret_cast<uintptr_t *>(Word), Target,
                     __ATOMIC_RELAXED);
    os::protect(Word, PageSize, PROT_READ);
  }

  void destroy() {
    os::unmap(Address, 2 * PageSize);
    Address = 0;
  }

private:
  uintptr_t Address;
};

} // namespace backstop

#endif // BACKSTOP_CORE_FORWARDER_H
