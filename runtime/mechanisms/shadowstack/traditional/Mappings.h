//===- Mappings.h - The traditional layout's memory -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The layout maps its memory at a random place, far from the program's. That
// hides it, and leaves free addresses into which a compact stack can grow. A
// lock-free ledger lists the mappings that nothing else leads to, so that they
// can be freed when the runtime is unloaded.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_MAPPINGS_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_MAPPINGS_H

#include "base/Range.h"

namespace backstop::traditional {

struct MappingRecord {
  /// The ThreadState whose compact stack this is, or one of the values below.
  uintptr_t Owner;
  Range Pages;

  static constexpr uintptr_t Unused = 0, SavedCopies = 1;

  /// Unmaps the pages, and lets the record be used again.
  void release();
};

struct LedgerPage {
  LedgerPage *Next;
  MappingRecord Records[PageSize / sizeof(MappingRecord) - 1];
};

/// The first of the layout's mappings.
struct Ledger {
  /// Counts the addresses from here on that have been handed out.
  uintptr_t Taken;
  /// Counts the modules that use this copy of the runtime, and the copy itself.
  uintptr_t Users;
  LedgerPage First;

  static Ledger *create();
  /// Unmaps the ledger, and all that it lists.
  void destroy();

  MappingRecord &add(uintptr_t Owner, Range Pages);

  /// Calls \p Visit with each record of \p Owner.
  template <typename Visitor> void forEachOf(uintptr_t Owner, Visitor Visit) {
    forEach([&](MappingRecord &Record) {
      if (__atomic_load_n(&Record.Owner, __ATOMIC_ACQUIRE) == Owner)
        Visit(Record);
    });
  }

  template <typename Visitor> void forEach(Visitor Visit) {
    for (LedgerPage *Page = &First; Page;
         Page = __atomic_load_n(&Page->Next, __ATOMIC_ACQUIRE))
      for (MappingRecord &Record : Page->Records)
        Visit(Record);
  }
};
static_assert(sizeof(Ledger) <= PageSize);

/// Maps zeroed pages, and keeps them out of core dumps. Stops the process if it
/// cannot.
uintptr_t mapHidden(size_t Size);

/// Like mapHidden(), but between two guard pages, and with room to grow to
/// \p Most bytes. Where there is no such room it maps that many at once.
/// Returns the pages with their guards.
Range mapGuarded(size_t Size, size_t Most);

/// Moves the upper guard of \p Pages up by \p Size bytes, if that is possible.
bool growGuarded(Range &Pages, size_t Size);

} // namespace backstop::traditional

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_MAPPINGS_H
