//===- LargeObject.h - The record of a large object -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A large object ends as near to a guard as its alignment allows, and another
// guard lies before its first page. As a rule, the guards are the inaccessible
// ends of its mapping.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_LARGEOBJECT_H
#define BACKSTOP_MECHANISMS_FREEGUARD_LARGEOBJECT_H

#include "base/Range.h"
#include "mechanisms/freeguard/Canary.h"
#include "mechanisms/freeguard/ExtentMap.h"
#include "mechanisms/freeguard/Guards.h"
#include "services/heap/Misuse.h"

namespace backstop::freeguard {

struct LargeObject : Extent {
  bool IsLive;
  /// Whether the mapping can serve another object. A program may have changed
  /// the attributes of one that it had aligned to a page.
  bool IsReusable;
  /// Whether a held object has had to give up its mapping.
  bool IsUnmapped;
  Guard Guards;
  heap::ObjectInfo Info;
  /// The mapping reaches at least a granule past the object's start, so that no
  /// other object starts in that granule. A spare record has none.
  uintptr_t Mapping;
  size_t Length;
  uint64_t Seed;
  /// Next links the object into the quarantine, or into the list of spare
  /// records.
  LargeObject *Next, *NextOfAll;
  /// These are its children in an AddressTree.
  LargeObject *Lower, *Higher;

  Range addresses() const { return {Mapping, Mapping + Length}; }
  uintptr_t end() const { return Info.Start + Info.Size; }
  uintptr_t firstPage() const { return alignDown(Info.Start, PageSize); }
  uintptr_t endPage() const { return alignUp(end(), PageSize); }

  /// Sets the guards in a mapping that is all accessible.
  void guard();
  /// Makes the whole mapping accessible.
  bool unguard();
  /// Makes the object accessible in a mapping that is all inaccessible.
  bool open();
};

/// Returns the length of a mapping whose object starts \p Offset bytes in.
inline size_t lengthFor(size_t Offset, size_t Size) {
  return alignUp(Offset + max(Size, Granule), PageSize) + PageSize;
}

/// Returns null for lack of memory.
LargeObject *newRecord();
void dropRecord(LargeObject &Object);
/// Drops the record, and unmaps its mapping.
void discard(LargeObject &Object);

/// Returns the large object, live or freed, that starts in the granule of
/// \p Address.
inline LargeObject *largeInGranule(uintptr_t Address) {
  Extent *Found = findExtent(Address);
  return Found && Found->isLarge() ? static_cast<LargeObject *>(Found)
                                   : nullptr;
}

/// Returns the large object, live or freed, whose mapping holds \p Address.
/// This is slow, but takes no lock.
const LargeObject *largeAround(uintptr_t Address);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_LARGEOBJECT_H
