//===- Sealed.h - Data that is read-only after start-up ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps settings and secrets out of reach of a stray or hostile write. Each
// Sealed object takes whole pages, so a mechanism should have just one.
//
// Changing the protection of pages is the dearest part of start-up. So while an
// executable runs its start-up steps, the seals are collected and then applied
// together, before any of the program's code runs.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SEALED_H
#define BACKSTOP_CORE_SEALED_H

#include "base/Base.h"
#include "core/Shared.h"

/// Marks the definition of a Sealed object that start-up writes. Such objects
/// lie side by side, where one system call seals them all, and do not spread
/// the program's own variables over more pages. Compilers know from the
/// section's name that it takes no room in the file.
#define BACKSTOP_SEALED_AT_START_UP __attribute__((section(".sbss")))
/// Marks one that start-up leaves alone, and that would part the others.
#define BACKSTOP_SEALED_ON_DEMAND __attribute__((section(".sbss.on_demand")))

namespace backstop {

/// Makes whole pages writable or read-only. Failure is fatal.
void setWritable(void *Pages, size_t Size, bool Writable);

/// This is setWritable() for a module that may have no copy of the runtime.
void setModulePagesWritable(void *Pages, size_t Size, bool Writable)
    BACKSTOP_SHARED(set_writable);

/// Says that start-up is about to read and then write the sealed object at
/// \p Page. That takes one page fault if this is called first, and else two.
void prefault(void *Page);

/// Puts off the seals of the first copy of the runtime until applySeals(),
/// unless there may be other threads.
void deferSeals() BACKSTOP_SHARED(defer_seals);
void applySeals() BACKSTOP_SHARED(apply_seals);

/// The seals that have been put off.
struct DeferredSeals {
  struct Seal {
    /// This is zero if the entry is free.
    uintptr_t Start;
    size_t Size;
  };
  bool IsDeferring;
  Seal List[16];
};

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

  /// Is like unseal(), for an object that has never been sealed. It reads
  /// nothing, so a fresh page takes one fault and not two.
  T &initialize() { return Value; }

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
