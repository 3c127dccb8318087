//===- PageMarks.h - Pages that are pointed to ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_PAGEMARKS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_PAGEMARKS_H

#include "base/Range.h"
#include "services/heap/Pages.h"

namespace backstop::freeguard {

/// Has a bit for each page of a range. A sweep is most needed when memory is
/// short, and then a bit may have to stand for several pages.
class PageMarks {
public:
  void begin(Range Covered) {
    Bounds = Covered;
    Shift = __builtin_ctzl(PageSize);
    const size_t Size = alignUp(byteCount(), PageSize);
    const uintptr_t Start = Size > sizeof(Few) ? heap::mapPages(Size) : 0;
    Mapping = {Start, Start ? Start + Size : 0};
    Bytes = Start ? reinterpret_cast<uint8_t *>(Start) : Few;
    while (!Start && byteCount() > sizeof(Few))
      ++Shift;
  }

  void end() {
    if (Mapping.empty())
      __builtin_memset(Few, 0, byteCount());
    else
      heap::unmapPages(Mapping.Start, Mapping.size());
    Bounds = Mapping = {};
  }

  void mark(uintptr_t Address) {
    if (Bounds.contains(Address))
      Bytes[bitOf(Address) / 8] |= 1 << bitOf(Address) % 8;
  }

  bool hasMark(Range Part) const {
    for (size_t I = bitOf(Part.Start); I <= bitOf(Part.End - 1); ++I)
      if (Bytes[I / 8] >> I % 8 & 1)
        return true;
    return false;
  }

  Range bounds() const { return Bounds; }
  /// Returns the memory that has been mapped for the bits, if any.
  Range mapping() const { return Mapping; }

private:
  size_t bitOf(uintptr_t Address) const {
    return (Address - Bounds.Start) >> Shift;
  }
  size_t byteCount() const { return bitOf(Bounds.End) / 8 + 1; }

  Range Bounds, Mapping;
  unsigned Shift;
  uint8_t *Bytes;
  uint8_t Few[4 * PageSize];
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_PAGEMARKS_H
