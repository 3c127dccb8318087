//===- PageMap.h - Finding the pages that were touched ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reading a page that was never written costs memory. mincore would tell which
// pages those are, but systemd's filter for services kills a process that calls
// it. So this reads the page tables from /proc. They show only what has been
// touched through the mapping in question, not through its aliases.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_PAGEMAP_H
#define BACKSTOP_MECHANISMS_OSCAR_PAGEMAP_H

#include "base/Base.h"

namespace backstop::oscar {

/// Reads the page tables of the process that opened it, even from a child.
class PageMap {
public:
  /// This fails without /proc, and in a process that has changed its user.
  /// Every page then counts as present.
  void open();
  void close();

  /// Calls \p Visit with each page of a mapped range, and whether it is in
  /// memory or in swap. If that cannot be known, it is taken to be. A shared
  /// page that has been swapped out counts as absent.
  template <typename Function>
  void forEachPage(uintptr_t Start, size_t Size, Function Visit) const {
    constexpr size_t Batch = 128;
    constexpr uint64_t PresentOrSwapped = uint64_t(3) << 62;
    uint64_t Entries[Batch] = {};
    for (size_t Done = 0; Done < Size; Done += Batch * PageSize) {
      const size_t Count = min(Batch, (Size - Done) / PageSize);
      const bool IsKnown = read(Start + Done, Count, Entries);
      for (size_t I = 0; I < Count; ++I)
        Visit(Start + Done + I * PageSize,
              !IsKnown || Entries[I] & PresentOrSwapped);
    }
  }

private:
  bool read(uintptr_t Start, size_t Count, uint64_t *Entries) const;

  int File = 0;
  bool IsOpen = false;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_PAGEMAP_H
