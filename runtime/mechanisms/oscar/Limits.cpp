//===- Limits.cpp - What to do when something runs out --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Limits.h"
#include "core/Print.h"
#include "mechanisms/oscar/Config.h"
#include "os/Error.h"
#include "os/Maps.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

static thread_local Shortage Latest;
static size_t MappingCount, MappingLimit = 65530;
/// Counts the mappings that are not the heap's, as of the latest census.
static size_t OtherMappings;
static size_t AddressLimit = ~size_t(0);
static bool SharingIsRefused;

static constexpr char RaiseLimit[] =
    "raise it, as with sysctl -w vm.max_map_count=16777216";

bool isFirstTime(bool &HasHappened) {
  return !__atomic_load_n(&HasHappened, __ATOMIC_RELAXED) &&
         !__atomic_exchange_n(&HasHappened, true, __ATOMIC_RELAXED);
}

static size_t mappingCount() {
  return __atomic_load_n(&MappingCount, __ATOMIC_RELAXED) +
         __atomic_load_n(&OtherMappings, __ATOMIC_RELAXED);
}

static void setMappingCount(size_t All) {
  const size_t Own = __atomic_load_n(&MappingCount, __ATOMIC_RELAXED);
  __atomic_store_n(&OtherMappings, All - min(All, Own), __ATOMIC_RELAXED);
}

size_t knownAddressLimit() {
  return __atomic_load_n(&AddressLimit, __ATOMIC_RELAXED);
}

void readAddressLimit() {
  __atomic_store_n(&AddressLimit, heap::addressSpaceLimit(), __ATOMIC_RELAXED);
}

size_t knownMappingLimit() {
  return __atomic_load_n(&MappingLimit, __ATOMIC_RELAXED);
}

void readMappingLimit() {
  __atomic_store_n(&MappingLimit, heap::mappingLimit(), __ATOMIC_RELAXED);
}

static bool isNearLimit() {
  return mappingCount() >= knownMappingLimit() / 8 * 7;
}

/// Counts the mappings in /proc, since the program has mappings too. Returns
/// their number, or zero if it cannot.
static size_t takeCensus() {
  MapsReader Maps;
  if (Maps.error())
    return 0;
  readMappingLimit();
  // mremap fails unless a few mappings are left, so those count as used.
  size_t Count = 16;
  for (Mapping Each; Maps.next(Each);)
    ++Count;
  setMappingCount(Count);
  return Count;
}

static bool isAtLimit() {
  const size_t Count = takeCensus();
  return Count ? Count >= knownMappingLimit() : isNearLimit();
}

void countMappings(intptr_t Change) {
  const size_t Own =
      __atomic_add_fetch(&MappingCount, Change, __ATOMIC_RELAXED);
  if (Change <= 0)
    return;
  // A census is slow, so it is taken only as the heap reaches new heights.
  static size_t LastCensus;
  if (Own >= __atomic_load_n(&LastCensus, __ATOMIC_RELAXED) +
                 knownMappingLimit() / 8) {
    __atomic_store_n(&LastCensus, Own, __ATOMIC_RELAXED);
    takeCensus();
  }
  static bool HasWarned;
  if ((Parameters->StopsAtLimit || Parameters->UsesRemap) && isNearLimit() &&
      isFirstTime(HasWarned))
    warn("the heap is nearing vm.max_map_count, which is %zu; %s. At the limit "
         "%s.",
         knownMappingLimit(), RaiseLimit,
         Parameters->StopsAtLimit ? "the program will be stopped"
                                  : "allocations will fail");
}

void recountMappings() { takeCensus(); }

void noteNoMappingLeft() { setMappingCount(knownMappingLimit()); }

void noteDeferral() {
  static size_t Count;
  const size_t Before = __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
  if (!Before)
    warn("the process is nearing vm.max_map_count, which is %zu, so from here "
         "on some freed objects stay accessible; %s",
         knownMappingLimit(), RaiseLimit);
  // The program may have given back mappings, or the limit may have been
  // raised.
  else if (Before % knownMappingLimit() == 0 ||
           (Before >= 256 && !(Before & (Before - 1))))
    takeCensus();
}

bool areMappingsPlentiful() { return mappingCount() < knownMappingLimit() / 2; }

bool mustSpareMappings() { return !Parameters->StopsAtLimit && isNearLimit(); }

[[noreturn]] static void stopAtMappingLimit() {
  fatal("too-many-mappings",
        "the process has reached vm.max_map_count, which is %zu\nHINT: %s.%s",
        knownMappingLimit(), RaiseLimit,
        Parameters->StopsAtLimit
            ? " BACKSTOP_OPTIONS=oscar_at_limit=continue goes on with less "
              "detection."
            : "");
}

void failToRevoke(long Error) {
  if (Error == -ENOMEM)
    stopAtMappingLimit();
  fatal("cannot-revoke", "a freed object cannot be unmapped: %s",
        describeError(Error));
}

Shortage latestShortage() { return Latest; }

void noteShortage(Shortage What) { Latest = What; }

void noteMappingError(long Error) {
  // Locked memory runs out with EAGAIN.
  if (Error != -ENOMEM && Error != -EAGAIN)
    Latest = Shortage::Sharing;
  else
    Latest =
        Error == -ENOMEM && isAtLimit() ? Shortage::Mappings : Shortage::Memory;
}

bool isSharingRefused() {
  return __atomic_load_n(&SharingIsRefused, __ATOMIC_RELAXED);
}

bool mayRemap() {
  // Valgrind would complain about the question.
  return !Parameters->CanAlias || !os::refusesSharedMemory();
}

void noteSharingRefused() {
  if (isFirstTime(SharingIsRefused))
    warn("the system refuses to alias memory, so from here on every object "
         "takes a page of its own");
}

void reportLackOfMappings() {
  if (Parameters->StopsAtLimit)
    stopAtMappingLimit();
  if (static bool HasWarned; isFirstTime(HasWarned))
    warn("allocations fail, because the process has reached "
         "vm.max_map_count; %s",
         RaiseLimit);
}

void reportLackOfAddresses(const char *Why) {
  if (Parameters->StopsAtLimit)
    fatal("out-of-addresses",
          "the heap has used up its addresses, and cannot reuse any: %s\nHINT: "
          "%s BACKSTOP_OPTIONS=oscar_at_limit=continue lets allocations fail "
          "instead.",
          Why, Parameters->ArenaSize ? "raise oscar_arena_mb." : "restart it.");
  if (static bool HasWarned; isFirstTime(HasWarned))
    warn("allocations fail, because the heap has used up its addresses and "
         "cannot reuse any: %s",
         Why);
}

} // namespace backstop::oscar
