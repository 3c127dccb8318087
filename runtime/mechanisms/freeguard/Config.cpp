//===- Config.cpp - FreeGuard's parameters --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Config.h"
#include "core/Options.h"
#include "core/Print.h"
#include "mechanisms/freeguard/Canary.h"
#include "services/heap/Start.h"

using namespace backstop::heap;

namespace backstop::freeguard {

BACKSTOP_SEALED_AT_START_UP Sealed<Config> Parameters;

void configure() {
  BACKSTOP_ALWAYS_WRITTEN static bool IsDone;
  if (IsDone || !readOptions())
    return;
  IsDone = true;
  const Options &Given = options();
  Config &Own = Parameters.initialize();
  Own.ChecksFreed = Given.FreeguardCheckFreed;
  Own.Sweeps = Given.FreeguardSweep;
  Own.Destroys = Given.FreeguardDestroy || Own.ChecksFreed || Own.Sweeps;
  Own.SweepPercent = optionInRange("freeguard_sweep_percent",
                                   Given.FreeguardSweepPercent, 1, 1000);
  Own.Lanes = optionInRange("freeguard_lanes", Given.FreeguardLanes, 1, 256);
  if (Own.Lanes & (Own.Lanes - 1))
    fatal("bad-option", "'freeguard_lanes=%u' needs a power of two", Own.Lanes);
  Own.GuardPercent = optionInRange("freeguard_guard_percent",
                                   Given.FreeguardGuardPercent, 0, 50);
  Own.Neighbors =
      optionInRange("freeguard_neighbors", Given.FreeguardNeighbors, 0, 64);
  if (Given.FreeguardBumpWeight)
    Own.BumpThreshold = (uint64_t(1) << 32) / Given.FreeguardBumpWeight;
  Own.LargeSize = (optionInRange("freeguard_large_kb", Given.FreeguardLargeKb,
                                 4, MaxSlotSize >> 10)
                   << 10) -
                  sizeof(Canary) + 1;
  Own.BagSize = optionInRange("freeguard_bag_mb", Given.FreeguardBagMb, 1, 32)
                << 20;
  Own.Quarantine = optionInRange("freeguard_quarantine",
                                 Given.FreeguardQuarantine, 0, MaxQuarantine);
  Own.MaxAllowance = size_t(Given.FreeguardRetainMb) << 20;
  Own.IsReady = true;
  Parameters.seal();
}

} // namespace backstop::freeguard
