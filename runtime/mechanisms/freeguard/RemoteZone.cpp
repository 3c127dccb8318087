//===- RemoteZone.cpp - Large objects under a limit -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/RemoteZone.h"
#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

/// The search goes on from this offset in the zone. Taken counts the bytes that
/// have been found since it last began at the start.
static size_t Cursor, Taken;

bool isRemoteZoneInUse() {
  return Parameters->Sweeps && ~addressSpaceLimit() && !remoteZone().empty();
}

bool isMisplaced(Range Mapping) {
  return findUnmappedIn(Mapping) ||
         (isRemoteZoneInUse() && !remoteZone().contains(Mapping.Start));
}

/// Returns the first free place from the cursor on, or 0.
static uintptr_t findPlace(size_t Length) {
  const Range Zone = remoteZone();
  for (size_t Stride = Granule; Cursor + Length <= Zone.size();) {
    const uintptr_t Start = Zone.Start + Cursor;
    if (const LargeObject *Held = findUnmappedIn({Start, Start + Length})) {
      Cursor = Held->addresses().End - Zone.Start;
    } else if (os::isUnmapped(Start, Length)) {
      Cursor += Length;
      Taken += Length;
      return Start;
    } else {
      Cursor += Stride;
      Stride = min(2 * Stride, size_t(1) << 30);
    }
  }
  return 0;
}

long moveToRemoteZone(Range Mapping, size_t Length) {
  // A sweep needs a bit for each page between the held objects.
  constexpr size_t MaxSpread = size_t(4) << 30;
  uintptr_t To = Taken < MaxSpread ? findPlace(Length) : 0;
  if (!To) {
    Cursor = Taken = 0;
    To = findPlace(Length);
  }
  return To ? os::move(Mapping.Start, Mapping.size(), To, Length) : -ENOMEM;
}

} // namespace backstop::freeguard
