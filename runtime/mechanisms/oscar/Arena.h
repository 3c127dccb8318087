//===- Arena.h - The addresses that objects get -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The arena is the range of addresses from which all objects come. They are
// taken in rising order, and the mark is the first one that is still unused.
// Addresses behind the mark are unmapped when their objects die, which costs no
// mapping and no page table. So the arena must lie where the kernel puts
// nothing unasked. Only a scan for pointers (Reuse.h) lets the mark start
// again.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_ARENA_H
#define BACKSTOP_MECHANISMS_OSCAR_ARENA_H

#include "base/Range.h"
#include "mechanisms/oscar/Block.h"
#include "services/heap/Mutex.h"

namespace backstop::oscar {

/// Guards the arena. It is taken after a subheap's lock, once for each view.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern heap::Mutex ArenaMutex __attribute__((visibility("hidden")));

/// Returns an inaccessible mapping that nothing points to, with room in the
/// block map, or 0. \p Size and \p Alignment are multiples of BlockSize.
uintptr_t takeRange(size_t Size, size_t Alignment);

/// Returns the size to which to round up what is mapped ahead of need. It
/// starts small, since limits on address space and on locked memory count all
/// of it.
size_t mappingStep();

/// Unmaps what is reserved ahead of the mark, and makes the step small again.
void dropReserve();

/// Releases the block map's room for a range in which no block lies any more.
void forgetRange(uintptr_t Start, size_t Size);

/// Does the same for all but the first \p NewSize bytes of a range.
void shortenRange(uintptr_t Start, size_t Size, size_t NewSize);

/// Unmaps and forgets a range that the program never got to see.
void cancelRange(uintptr_t Start, size_t Size);

/// Whether the mark has ever passed \p Address.
bool wasHandedOut(uintptr_t Address);

/// Whether the mark has ever passed any part of a range.
bool overlapsHandedOut(uintptr_t Start, size_t Size);

/// Whether the block of addresses at \p Start has been handed out, and has no
/// object and can get none. That holds for as long as ArenaMutex is held.
bool isRetired(uintptr_t Start);

size_t arenaSize();

/// Whether the arena has started again since this thread found it exhausted.
bool hasRestarted();

/// Prepares a new pass of the mark over the arena. The pass will skip each span
/// that is pinned, because something may still point into it. All locks must be
/// held while this object exists.
class NextPass {
public:
  NextPass();
  ~NextPass();
  NextPass(const NextPass &) = delete;
  NextPass &operator=(const NextPass &) = delete;

  /// Returns false if there was no memory for the bitmap.
  explicit operator bool() const { return Pinned; }

  Range arena() const { return {Start, Start + SpanCount * SpanSize}; }

  void pin(uintptr_t Address) {
    if (size_t Span = (Address - Start) / SpanSize; Span < SpanCount)
      Pinned[Span / 64] |= uint64_t(1) << Span % 64;
  }

  /// Puts the mark back to the start. Returns how many bytes are free.
  size_t begin();

private:
  uintptr_t Start;
  size_t SpanCount;
  uint64_t *Pinned;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_ARENA_H
