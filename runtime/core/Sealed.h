//===- Sealed.h - Data that is read-only after start-up ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps settings and secrets out of reach of a stray or hostile write. Each
// Sealed object takes whole pages, so a mechanism should have just one.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SEALED_H
#define BACKSTOP_CORE_SEALED_H

#include "base/Base.h"

namespace backstop {

/// Makes whole pages writable or read-only. Failure is fatal.
void setWritable(void *Pages, size_t Size, bool Writable);

/// For globals only. It starts zeroed and writable, and needs no constructor.
template <typename T> class alignas(PageSize) Sealed {
  static_assert(__is_trivial(T), "must be valid before constructors run");

public:
  const T *operator->() const { return &Value; }
  const T &operator*() const { return Value; }

  /// Gives write access until the next seal(). Callers exclude each other.
  T &unseal() {
    if (IsSealed)
      setWritable(this, sizeof(*this), true);
    IsSealed = false;
    return Value;
  }

  void seal() {
    IsSealed = true;
    setWritable(this, sizeof(*this), false);
  }

private:
  bool IsSealed;
  T Value;
};

} // namespace backstop

#endif // BACKSTOP_CORE_SEALED_H
