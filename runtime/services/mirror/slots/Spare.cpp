//===- Spare.cpp - Addresses for when there are none ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/Spare.h"
#include "os/Memory.h"
#include "services/mirror/slots/Header.h"

using namespace backstop;

/// One part in this many of a limit is held back.
static constexpr uintptr_t Share = 128;

static bool wasHeld(const Range &Spare) {
  return __atomic_load_n(&Spare.End, __ATOMIC_RELAXED);
}

static void hold(Range &Spare, uintptr_t Size) {
  const long Start = os::map(0, Size, PROT_NONE, MAP_NORESERVE);
  if (failed(Start))
    return;
  uintptr_t None = 0;
  if (__atomic_compare_exchange_n(&Spare.End, &None, Start + Size,
                                  /*weak=*/false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED))
    __atomic_store_n(&Spare.Start, Start, __ATOMIC_RELEASE);
  else
    os::unmap(Start, Size);
}

static bool release(Range &Spare, size_t Size) {
  uintptr_t Start = __atomic_load_n(&Spare.Start, __ATOMIC_ACQUIRE);
  do
    if (!Start || Spare.End - Start < Size)
      return false;
  while (!__atomic_compare_exchange_n(&Spare.Start, &Start, Start + Size,
                                      /*weak=*/false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
  return !os::unmap(Start, Size);
}

void backstop::holdSpare(uintptr_t Origin) {
  constexpr uintptr_t Least = 512 << 10, Most = 64 << 20;
  auto &[Always, UnderLimit] = headerOf(Origin).Spares;
  if (!wasHeld(Always))
    hold(Always, Least);
  if (wasHeld(UnderLimit))
    return;
  const uintptr_t Limit = os::getLimit(RLIMIT_AS).rlim_cur;
  if (Limit != RLIM_INFINITY && Limit / Share > Least)
    hold(UnderLimit, alignUp(min(Limit / Share, Most), PageSize));
}

void backstop::trimSpare(uintptr_t Origin, size_t Limit) {
  auto &[Always, UnderLimit] = headerOf(Origin).Spares;
  const uintptr_t Start = __atomic_load_n(&UnderLimit.Start, __ATOMIC_ACQUIRE);
  const uintptr_t Kept = alignUp(Limit / Share, PageSize);
  if (Start && UnderLimit.End - Start > Kept)
    release(UnderLimit, UnderLimit.End - Start - Kept);
}

bool backstop::releaseSpare(uintptr_t Origin, size_t Size) {
  auto &[Always, UnderLimit] = headerOf(Origin).Spares;
  return release(UnderLimit, Size) || release(Always, Size);
}
