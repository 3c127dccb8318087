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
#include "services/heap/Pages.h"

namespace backstop::oscar {

static thread_local Shortage Latest;
static size_t MappingCount, MappingLimit = 65530;
static bool SharingIsRefused;

static constexpr char RaiseLimit[] =
    "raise it, as with sysctl -w vm.max_map_count=16777216";

static bool isFirstTime(bool &HasHappened) {
  return !__atomic_load_n(&HasHappened, __ATOMIC_RELAXED) &&
         !__atomic_exchange_n(&HasHappened, true, __ATOMIC_RELAXED);
}

static size_t mappingCount() {
  return __atomic_load_n(&MappingCount, __ATOMIC_RELAXED);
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

/// Counts the mappings in /proc, since the program has mappings too.
static bool isAtLimit() {
  MapsReader Maps;
  if (Maps.error())
    return isNearLimit();
  readMappingLimit();
  // mremap fails unless a few mappings are left, so those count as used.
  size_t Count = 16;
  for (Mapping Each; Maps.next(Each);)
    ++Count;
  return Count >= knownMappingLimit();
}

void countMappings(intptr_t Change) {
  __atomic_fetch_add(&MappingCount, Change, __ATOMIC_RELAXED);
  static bool HasWarned;
  if (Change <= 0 || !isNearLimit() || !isFirstTime(HasWarned))
    return;
  warn("the heap is nearing vm.max_map_count, which is %zu; %s. %s",
       knownMappingLimit(), RaiseLimit,
       Parameters->StopsAtLimit ? "At the limit the program will be stopped."
       : Parameters->UsesRemap
           ? "At the limit allocations will fail."
           : "From here on, some freed objects stay accessible, and their "
             "memory is not reused.");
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
