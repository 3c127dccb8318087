//===- Arena.h - The addresses that objects get -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Addresses are taken at a rising mark. Those behind it are unmapped when they
// die, which costs no mapping and no page table, so the arena lies where the
// kernel puts nothing unasked. Only a scan lets the mark start again.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_ARENA_H
#define BACKSTOP_MECHANISMS_OSCAR_ARENA_H

#include "mechanisms/oscar/Block.h"
#include "services/heap/Mutex.h"

namespace backstop::oscar {

/// Taken after a subheap's lock, once for each view.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern heap::Mutex ArenaMutex __attribute__((visibility("hidden")));

/// Returns an inaccessible mapping that nothing points to, with room in the
/// block map, or 0. \p Size and \p Alignment are multiples of BlockSize.
uintptr_t takeRange(size_t Size, size_t Alignment);

/// Says that no block lies in a range any more.
void forgetRange(uintptr_t Start, size_t Size);

/// Unmaps and forgets a range that the program never got to see.
void cancelRange(uintptr_t Start, size_t Size);

/// Whether the mark has ever passed \p Address.
bool wasHandedOut(uintptr_t Address);

size_t arenaSize();

/// Whether the arena has started again since this thread found it exhausted.
bool hasRestarted();

/// A new pass over the arena, which will leave out the spans that are pinned.
/// All locks must be held throughout.
class NextPass {
public:
  NextPass();
  ~NextPass();
  NextPass(const NextPass &) = delete;
  NextPass &operator=(const NextPass &) = delete;

  /// False for lack of memory.
  explicit operator bool() const { return Pinned; }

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
