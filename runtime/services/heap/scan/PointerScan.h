//===- PointerScan.h - Searching memory for pointers ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The search is conservative: any aligned word counts that looks like an
// address in the watched range, whatever tag it has in the bits above an
// address.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_POINTERSCAN_H
#define BACKSTOP_SERVICES_HEAP_SCAN_POINTERSCAN_H

#include "arch/x86_64/KeyRights.h"
#include "arch/x86_64/Vector.h"
#include "os/Error.h"

namespace backstop::heap {

/// While one of these exists, no protection key hides memory from the thread.
/// Only one may exist at a time.
class PointerScan {
public:
  /// Receives the addresses that have been found, a batch at a time.
  using MarkFunction = void(const uintptr_t *Addresses, size_t Count);

  PointerScan(Range Watched, MarkFunction *Mark)
      : Watched(Watched), Mark(Mark) {}
  PointerScan(const PointerScan &) = delete;
  PointerScan &operator=(const PointerScan &) = delete;

  /// Reads whole words of memory that is known to be readable.
  void read(uintptr_t Start, size_t Size) {
    Work += Size;
    const auto *Words = reinterpret_cast<const uintptr_t *>(Start);
    for (size_t Left = Size / sizeof(*Words); Left;) {
      const size_t Step = min(Left, alignDown(Capacity - Count, 8));
      Count += arch::findAddresses(Words, Step, Watched, Found + Count);
      Words += Step;
      Left -= Step;
      if (Count > Capacity / 4)
        flush();
    }
  }

  /// Returns false if the page cannot be read, as when it is a guard or lies
  /// past the end of a file.
  bool readPageIfPossible(uintptr_t Page);

  /// Is like read(), but leaves out the pages that cannot be read.
  void readIfPossible(uintptr_t Start, size_t Size);

  /// Reads a page that another process may cut off its file at any moment.
  void readSharedPage(uintptr_t Page);

  /// Passes on the last batch, and leaves no address for a later scan to find.
  void finish();

  /// Work is counted in bytes that could have been read in the same time.
  void addWork(size_t Bytes) { Work += Bytes; }
  size_t work() const { return Work; }

private:
  static constexpr size_t Capacity = 256;

  void flush() {
    Mark(Found, Count);
    Count = 0;
  }

  const AllKeysOpen Access{askOnce<machineHasKeys>()};
  const Range Watched;
  MarkFunction *const Mark;
  size_t Work = 0, Count = 0;
  /// This is a descriptor for the process's memory, once that has been needed.
  long Memory = NotOpened;
  static constexpr long NotOpened = -EBADF;

  // The scan may run on a fibre's small stack.
  // NOLINTBEGIN(bugprone-dynamic-static-initializers): they have no
  // initialiser.
  static uintptr_t Found[Capacity], Copy[PageSize / sizeof(uintptr_t)];
  // NOLINTEND(bugprone-dynamic-static-initializers)
};

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_POINTERSCAN_H
