//===- PageMap.h - Which pages hold data ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads /proc/self/pagemap, which unlike mincore also knows of swapped pages.
// A process that has changed its root or its user cannot open that file, and
// then uses mincore where that is as good. Both are quickest for pages in
// rising order.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_PAGEMAP_H
#define BACKSTOP_OS_PAGEMAP_H

#include "os/Files.h"
#include "os/Memory.h"
#include "os/Process.h"

namespace backstop {

class PageMap {
public:
  // systemd's filter for services kills a process that calls mincore.
  PageMap()
      : Fd(os::open("/proc/thread-self/pagemap", O_RDONLY)),
        TrustsResidence(failed(Fd) && !os::hasCallFilter() && !os::hasSwap()) {}
  ~PageMap() {
    if (!failed(Fd))
      os::close(Fd);
  }
  PageMap(const PageMap &) = delete;
  PageMap &operator=(const PageMap &) = delete;

  /// Returns false only if \p Page is neither in memory nor swapped out.
  bool mayHoldData(uintptr_t Page) {
    const uintptr_t Number = Page / PageSize;
    if (Number - First >= Count) {
      refresh();
      if (!read(Number))
        return true;
      First = Number;
    }
    if (TrustsResidence)
      return Resident[Number - First] & 1;
    constexpr uint64_t PresentOrSwapped = uint64_t(3) << 62;
    return Entries[Number - First] & PresentOrSwapped;
  }

  /// Makes the next answer a fresh one.
  void refresh() { First = NoPage; }

private:
  static constexpr size_t Count = 128;
  static constexpr uintptr_t NoPage = UINTPTR_MAX / 2;

  bool read(uintptr_t Number) {
    if (TrustsResidence)
      return !os::getResidence(Number * PageSize, Count * PageSize, Resident);
    return !failed(Fd) &&
           os::readAt(Fd, Entries, sizeof(Entries),
                      Number * sizeof(*Entries)) == sizeof(Entries);
  }

  long Fd;
  bool TrustsResidence;
  /// The number of the page that the last answers start at.
  uintptr_t First = NoPage;
  union {
    uint64_t Entries[Count];
    uint8_t Resident[Count];
  };
};

} // namespace backstop

#endif // BACKSTOP_OS_PAGEMAP_H
