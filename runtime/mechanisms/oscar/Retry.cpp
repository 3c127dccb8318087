//===- Retry.cpp - Trying a failed allocation again -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Retry.h"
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

bool overcomeShortage(unsigned Attempt) {
  switch (latestShortage()) {
  case Shortage::Memory:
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
