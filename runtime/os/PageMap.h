//===- PageMap.h - Which pages hold data ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads /proc/self/pagemap, which unlike mincore also knows of swapped pages.
// It is quickest for pages in rising order.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_PAGEMAP_H
#define BACKSTOP_OS_PAGEMAP_H

#include "os/Files.h"

namespace backstop {

class PageMap {
public:
  PageMap() : Fd(os::open("/proc/thread-self/pagemap", O_RDONLY)) {}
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
      if (failed(Fd) ||
          os::readAt(Fd, Entries, sizeof(Entries), Number * sizeof(*Entries)) !=
              sizeof(Entries))
        return true;
      First = Number;
    }
    constexpr uint64_t PresentOrSwapped = uint64_t(3) << 62;
    return Entries[Number - First] & PresentOrSwapped;
  }

  /// Makes the next answer a fresh one.
  void refresh() { First = NoPage; }

private:
  static constexpr size_t Count = 128;
  static constexpr uintptr_t NoPage = UINTPTR_MAX / 2;

  long Fd;
  /// The number of the page that Entries starts at.
  uintptr_t First = NoPage;
  uint64_t Entries[Count];
};

} // namespace backstop

#endif // BACKSTOP_OS_PAGEMAP_H
