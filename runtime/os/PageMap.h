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

  enum State {
    /// The page is neither in memory nor swapped out.
    Absent,
    /// It is in memory, and is the process's own.
    Private,
    /// It is in memory, and belongs to a file or to shared memory.
    OfFile,
    /// It may be swapped out, or a guard, or anything else.
    Unknown
  };

  /// If this is false, every page's state is Unknown.
  bool knowsAnything() const { return !failed(Fd) || TrustsResidence; }

  /// This reads ahead, but not past \p End.
  State stateOf(uintptr_t Page, uintptr_t End = UINTPTR_MAX) {
    const uintptr_t Number = Page / PageSize;
    if (Number - First >= Count) {
      refresh();
      Count = min(MaxCount, (End - Page) / PageSize);
      if (!read(Number))
        return Unknown;
      First = Number;
    }
    if (TrustsResidence)
      return Resident[Number - First] & 1 ? Unknown : Absent;
    constexpr unsigned PresentBit = 63, SwappedBit = 62, FileBit = 61;
    const uint64_t Entry = Entries[Number - First];
    if (Entry >> PresentBit)
      return Entry >> FileBit & 1 ? OfFile : Private;
    return Entry >> SwappedBit ? Unknown : Absent;
  }

  bool mayHoldData(uintptr_t Page) { return stateOf(Page) != Absent; }

  /// Makes the next answer a fresh one.
  void refresh() { First = NoPage; }

private:
  static constexpr size_t MaxCount = 128;
  static constexpr uintptr_t NoPage = UINTPTR_MAX / 2;

  bool read(uintptr_t Number) {
    if (TrustsResidence)
      return !os::getResidence(Number * PageSize, Count * PageSize, Resident);
    const long Size = Count * sizeof(*Entries);
    return !failed(Fd) &&
           os::readAt(Fd, Entries, Size, Number * sizeof(*Entries)) == Size;
  }

  long Fd;
  bool TrustsResidence;
  /// The number of the page that the last answers start at.
  uintptr_t First = NoPage;
  size_t Count = 0;
  union {
    uint64_t Entries[MaxCount];
    uint8_t Resident[MaxCount];
  };
};

} // namespace backstop

#endif // BACKSTOP_OS_PAGEMAP_H
