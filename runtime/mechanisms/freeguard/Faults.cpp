//===- Faults.cpp - Reports for hits on guards ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nothing here takes a lock, because the fault may be in a handler that has
// interrupted the allocator. Metadata stays mapped while its bag does.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Faults.h"
#include "mechanisms/freeguard/Bag.h"
#include "mechanisms/freeguard/Large.h"
#include "os/Memory.h"
#include "services/heap/Report.h"

using namespace backstop::heap;

namespace backstop::freeguard {

static constexpr char StaleHint[] = "the pointer has outlived its object.";

/// Returns the live object that is nearest to \p Address, if one is near.
static ObjectInfo nearestObject(const Bag &Home, uintptr_t Address) {
  auto DistanceTo = [&](ObjectInfo Object) {
    return Address < Object.Start ? Object.Start - Address
                                  : Address - Object.Start - Object.Size;
  };
  const size_t Reach = 2 * (PageSize + Home.slotSize());
  ObjectInfo Nearest;
  for (uintptr_t At = Address - Reach; At <= Address + Reach;
       At += Home.slotSize())
    if (const ObjectInfo Each = Home.objectAround(At);
        Each.Start &&
        (!Nearest.Start || DistanceTo(Each) < DistanceTo(Nearest)))
      Nearest = Each;
  return Nearest;
}

/// This returns if the fault is the program's own doing, as when it has made a
/// part of an object inaccessible.
__attribute__((noinline)) static void report(uintptr_t Address, bool IsMapped,
                                             const ucontext_t &Context) {
  if (const Extent *Found = findExtent(Address); Found && !Found->isLarge()) {
    const Bag &Home = *static_cast<const Bag *>(Found);
    if (Home.isAbandoned())
      reportStaleAccess(Address, {}, Context, StaleHint);
    if (!Home.isOpen(Address) && !(IsMapped && Home.isHole(Address)))
      reportWildAccess(Address, nearestObject(Home, Address), Context);
  } else if (const LargeObject *Large = largeAround(Address)) {
    if (Large->IsUnmapped && IsMapped)
      return;
    if (!Range{Large->firstPage(), Large->endPage()}.contains(Address))
      reportWildAccess(Address, Large->Info, Context);
    if (!isLive(*Large))
      reportStaleAccess(
          Address, Address >= Large->Info.Start ? Large->Info : ObjectInfo(),
          Context, StaleHint);
  } else if (isFence(Address)) {
    reportWildAccess(Address, {}, Context);
  }
}

/// A program may free an object of which it has protected a page, such as the
/// guard of a fibre's stack. This makes the page accessible for the wipe.
static bool reopen(uintptr_t Address) {
  const Extent *Found = findExtent(Address);
  const uintptr_t Page = alignDown(Address, PageSize);
  return Found && !Found->isLarge() &&
         static_cast<const Bag *>(Found)->isOpen(Address) &&
         !failed(os::map(Page, PageSize, PROT_READ | PROT_WRITE, MAP_FIXED));
}

static bool filter(siginfo_t &Info, ucontext_t &Context) {
  if (Info.si_code > 0 && isWiping() && reopen(uintptr_t(Info.si_addr)))
    return true;
  // A guard marker gives the same code as a hole does.
  if (Info.si_code == SEGV_MAPERR || Info.si_code == SEGV_ACCERR)
    report(uintptr_t(Info.si_addr), Info.si_code == SEGV_ACCERR, Context);
  return false;
}

void watchFaults() { __backstop_heap_filter_faults_v1(filter); }

} // namespace backstop::freeguard
