//===- Guards.cpp - Guard pages -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Guards.h"
#include "core/Print.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

/// Returns how many mappings the guards may add. Spent counts those they have.
static size_t budget() {
  static size_t Known;
  if (!__atomic_load_n(&Known, __ATOMIC_RELAXED))
    __atomic_store_n(&Known, mappingLimit() / 2, __ATOMIC_RELAXED);
  return __atomic_load_n(&Known, __ATOMIC_RELAXED);
}
static size_t Spent;
static bool HasMarkers;

static size_t costOf(Guard Kind) {
  if (Kind == Guard::Pair)
    return 3;
  return Kind == Guard::Mapping ? 2 : Kind == Guard::Hole;
}

static size_t remaining() {
  return budget() - min(budget(), __atomic_load_n(&Spent, __ATOMIC_RELAXED));
}

static void warnOnce(const char *Why) {
  static bool HasWarned;
  if (!__atomic_exchange_n(&HasWarned, true, __ATOMIC_RELAXED))
    warn("the heap gets fewer guard pages from here on: %s", Why);
}

static void warnOfLimit() {
  warnOnce("they have nearly used up their half of vm.max_map_count. Raise "
           "that, or lower freeguard_guard_percent.");
}

static Guard protect(uintptr_t Page) {
  long Result = os::protect(Page, PageSize, PROT_NONE);
  if (failed(Result)) {
    warnOnce(Result == -ENOMEM
                 ? "the process has reached vm.max_map_count. Raise that."
                 : "mprotect is refused.");
    return Guard::None;
  }
  __atomic_fetch_add(&Spent, costOf(Guard::Mapping), __ATOMIC_RELAXED);
  return Guard::Mapping;
}

static bool mark(uintptr_t Page) {
  const bool Works = installMarkers(Page, PageSize);
  if (Works != __atomic_load_n(&HasMarkers, __ATOMIC_RELAXED))
    __atomic_store_n(&HasMarkers, Works, __ATOMIC_RELAXED);
  return Works;
}

Guard installRandomGuard(uintptr_t Page) {
  if (mark(Page))
    return Guard::Marker;
  // The last eighth of the budget is for large objects. The eighth before it is
  // spread ever more thinly, so that a heap of any size keeps getting guards.
  const size_t Eighth = budget() / 8, Left = remaining();
  if (Left <= 2 * Eighth) {
    warnOfLimit();
    static size_t Asked;
    size_t Turn = __atomic_fetch_add(&Asked, 1, __ATOMIC_RELAXED);
    if (Left <= Eighth ||
        Turn % (size_t(2) << 16 * (2 * Eighth - Left) / Eighth))
      return Guard::None;
  }
  return protect(Page);
}

bool affordPair() {
  if (remaining() < costOf(Guard::Pair))
    return false;
  __atomic_fetch_add(&Spent, costOf(Guard::Pair), __ATOMIC_RELAXED);
  return true;
}

Guard installMarkerPair(uintptr_t Before, uintptr_t After) {
  const bool HasOne = mark(Before);
  if (!HasOne || !mark(After))
    warnOfLimit();
  return HasOne ? Guard::Marker : Guard::None;
}

bool canGuardLargeObject(size_t Count) {
  // With markers it costs a mapping only once its neighbours have gone.
  if (remaining() >= costOf(Guard::Pair) ||
      (__atomic_load_n(&HasMarkers, __ATOMIC_RELAXED) &&
       Count < budget() / 4 * 3))
    return true;
  warnOfLimit();
  return false;
}

bool affordHole() {
  if (remaining() <= budget() / 3)
    return false;
  __atomic_fetch_add(&Spent, costOf(Guard::Hole), __ATOMIC_RELAXED);
  return true;
}

void forgetGuard(Guard Kind, size_t Count) {
  if (costOf(Kind))
    __atomic_fetch_sub(&Spent, Count * costOf(Kind), __ATOMIC_RELAXED);
}

} // namespace backstop::freeguard
