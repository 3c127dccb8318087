//===- Successor.h - The definitions that stand-ins hide --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The split stack redirects some of libc's symbols, perhaps long after
// start-up. So a successor is kept as a symbol, and not as an address.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SUCCESSOR_H
#define BACKSTOP_MECHANISMS_OSCAR_SUCCESSOR_H

#include "core/Exports.h"

namespace backstop::oscar {

class Successor {
public:
  /// Finds the first definition of \p Name after the calling module's. A static
  /// program has none. This takes the loader's lock.
  static Successor of(const char *Name) {
    Successor Found = {};
    bool IsPastOwn = false;
    Exports::firstWhere([&](const Exports &Module) {
      Found = {Module.bias(), IsPastOwn ? Module.find(Name) : nullptr};
      IsPastOwn |= bool(Module.segmentOf(reinterpret_cast<void *>(of)));
      return Found.Symbol != nullptr;
    });
    return Found;
  }

  /// Returns the function, or null.
  template <typename Function> Function *get() const {
    return Symbol ? reinterpret_cast<Function *>(Bias + Symbol->st_value)
                  : nullptr;
  }

  uintptr_t Bias;
  const Elf64_Sym *Symbol;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SUCCESSOR_H
