//===- Protections.h - What mprotect has done to shared memory --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A child maps its slabs and views anew, as readable and writable. Only the
// kernel knows which pages the program has given other rights, so the parent
// reads them from /proc before the fork.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_PROTECTIONS_H
#define BACKSTOP_MECHANISMS_OSCAR_PROTECTIONS_H

#include "os/Maps.h"

namespace backstop::oscar {

class Protections {
public:
  /// Records each shared mapping that has unusual rights, and for whose start
  /// \p IsOurs holds.
  void record(bool (*IsOurs)(uintptr_t Address));

  /// Makes the recorded mappings readable, until restore().
  void allowReading() const;
  void restore() const;
  void forget();

private:
  bool add(const Mapping &Each);

  const Mapping &at(size_t Index) const {
    return Index < FewCount ? Few[Index] : More[Index - FewCount];
  }

  /// The first entries need no mapping, for which a limit may leave no room.
  static constexpr size_t FewCount = 32;
  Mapping Few[FewCount], *More;
  size_t Count, MoreSize;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_PROTECTIONS_H
