//===- Retry.cpp - Trying a failed allocation again -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Retry.h"
#include "core/AddressLimit.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/Limits.h"
#include "mechanisms/oscar/Reuse.h"

namespace backstop::oscar {

static bool overcomeLackOfAddresses(unsigned Attempt) {
  // Other threads may use up what a scan has found.
  constexpr unsigned MaxScans = 4;
  const char *Why = Attempt < MaxScans
                        ? reuseAddresses()
                        : "all of them are in use or still pointed to";
  if (Why)
    reportLackOfAddresses(Why);
  return !Why;
}

bool unmapUnused() {
  bool Unmapped = false;
  for (Subheap &Each : allSubheaps()) {
    const LockedSubheap Locked(Each);
    Unmapped |= Each.unmapUnused();
  }
  const ReentrancyGuard Inside;
  dropReserve();
  return Unmapped;
}

bool overcomeShortage(unsigned Attempt) {
  switch (latestShortage()) {
  case Shortage::Memory:
    // The second attempt maps less ahead, so it is made in any case. There is a
    // last one, since other threads may go on freeing objects.
    return Attempt < 4 && (discoverLimit() || unmapUnused() || !Attempt);
  case Shortage::Hopeless:
    return false;
  case Shortage::Mappings:
    reportLackOfMappings();
    return false;
  case Shortage::Addresses:
    return overcomeLackOfAddresses(Attempt);
  case Shortage::Sharing:
    noteSharingRefused();
    return Attempt < 2;
  }
  return false;
}

} // namespace backstop::oscar
