//===- Room.cpp - Giving back addresses -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Room.h"
#include "arch/x86_64/CPU.h"
#include "core/AddressLimit.h"
#include "mechanisms/freeguard/Pacing.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "mechanisms/freeguard/SparePages.h"
#include "mechanisms/freeguard/Sweep.h"
#include "mechanisms/freeguard/Threads.h"
#include "services/heap/Fork.h"
#include "services/heap/Pages.h"

using namespace backstop;

bool freeguard::makeRoom(size_t Size, unsigned Attempt) {
  const size_t Limit = heap::addressSpaceLimit();
  if (Size >= min(Limit, arch::AddressSpaceSize))
    return false;
  // Strict overcommit and RLIMIT_DATA count empty bags too. But any system
  // refuses a huge request, and that says nothing about a limit.
  constexpr size_t HugeSize = size_t(1) << 30;
  const bool IsPlausible = ~Limit || Size < HugeSize;
  const bool Sweeps = Parameters->Sweeps && IsPlausible;
  return discoverLimit() || (Sweeps && !Attempt && sweepNow()) ||
         dropSparePages() || shortenQuarantine(Size) ||
         (IsPlausible && unmapEmptyBags()) ||
         (Sweeps && !heap::lockDepth() &&
          (unmapHeldObjects(/*Limit=*/0) || abandonHeldBags()));
}

bool freeguard::makeRoomForProgram(size_t Size, unsigned Attempt) {
  // A signal handler may have interrupted the allocator.
  if (heap::lockDepth() || (ThreadHeap && ThreadHeap->Lock.IsChanging))
    return false;
  return ~heap::addressSpaceLimit() && heap::isHeapProcess() &&
         makeRoom(Size, Attempt);
}

void heap::fitInto(size_t Limit) {
  using namespace freeguard;
  if (Parameters->Sweeps)
    sweepNow();
  dropSparePages();
  unmapHeldObjects(Limit);
  fitQuarantineInto(Limit);
  unmapEmptyBags();
  if (Parameters->Sweeps && keepsHolesEmpty(Limit))
    abandonHeldBags();
}
