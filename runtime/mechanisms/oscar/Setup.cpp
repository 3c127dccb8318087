//===- Setup.cpp - Working out Oscar's settings ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Setup.h"
#include "core/Options.h"
#include "core/Print.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Limits.h"
#include "mechanisms/oscar/Ownership.h"
#include "mechanisms/oscar/Sharing.h"
#include "mechanisms/oscar/Slab.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "services/heap/Pages.h"
#include "services/heap/Start.h"

using namespace backstop::heap;

namespace backstop::oscar {

/// Returns the position of \p Value among \p Choices, which commas separate.
static unsigned choose(const char *Name, const char *Value,
                       const char *Choices) {
  unsigned Index = 0;
  for (const char *Next = Choices; *Next; ++Index) {
    const char *End = findOrEnd(Next, ',');
    if (skipPrefix(Next, Value) == End)
      return Index;
    Next = *End ? End + 2 : End;
  }
  fatal("bad-option", "'%s=%s' needs one of %s", Name, Value, Choices);
}

/// Returns the number in oscar_extra_objects, or zero for "auto".
static unsigned parseExtraObjects(const char *Value) {
  if (stringsEqual(Value, "auto"))
    return 0;
  const char *End = Value;
  const uint64_t Number = consumeNumber(End, 10);
  if (*End || End - Value > 10 || !Number || Number >= MaxWidth)
    fatal("bad-option",
          "'oscar_extra_objects=%s' needs a number from 1 to %u, or auto",
          Value, MaxWidth - 1);
  return Number;
}

/// Tests whether guard markers work in shared memory. Linux 6.13 has them for
/// private memory only.
static bool hasSharedMarkers() {
  const long Page = mapShared(PageSize);
  if (failed(Page))
    return false;
  const bool Works = installMarkers(Page, PageSize);
  unmapPages(Page, PageSize);
  return Works;
}

static unsigned countProcessors() {
  uint64_t Set[16] = {};
  if (failed(os::getAffinity(Set, sizeof(Set))))
    return MaxSubheaps;
  unsigned Count = 0;
  for (uint64_t Word : Set)
    Count += __builtin_popcountl(Word);
  return Count;
}

/// Valgrind and qemu-user cannot map shared memory a second time, and qemu-user
/// reports that as a lack of memory.
static bool canAlias() {
  if (!os::isEmulated())
    return true;
  const long Pages = os::mapShared(2 * PageSize);
  if (failed(Pages))
    return false;
  // Shared memory cannot be wiped. An emulator that agrees to it ignores
  // advice, and so would let a child inherit the aliases.
  const bool Works =
      !failed(os::alias(Pages, PageSize, Pages + PageSize)) &&
      failed(os::advise(Pages, PageSize, os::Advice::WipeOnFork));
  unmapPages(Pages, 2 * PageSize);
  return Works;
}

void configure() {
  BACKSTOP_ALWAYS_WRITTEN static bool IsDone;
  if (IsDone || !readOptions())
    return;
  IsDone = true;
  const Options &Given = options();
  enum Mode { Strict, Batched, Shared };
  const unsigned Chosen =
      choose("oscar_mode", Given.OscarMode, "strict, batched, shared");
  const unsigned Extra = parseExtraObjects(Given.OscarExtraObjects);
  const unsigned Batch =
      optionInRange("oscar_batch", Given.OscarBatch, 1, 1 << 20);

  Config &Own = Parameters.initialize();
  Own.UsesRemap = choose("oscar_backend", Given.OscarBackend, "views, remap");
  if (Own.UsesRemap && Chosen != Strict)
    fatal("bad-option", "'oscar_mode=%s' needs oscar_backend=views",
          Given.OscarMode);
  Own.StopsAtLimit =
      !choose("oscar_at_limit", Given.OscarAtLimit, "stop, continue");
  Own.Predicts = Predictor(
      choose("oscar_predict", Given.OscarPredict, "none, size, site"));
  if (Chosen != Shared)
    Own.Predicts = Predictor::None;
  Own.Width = 1;
  if (Chosen == Shared)
    Own.Width = Extra ? 1 + Extra : NarrowWidth;
  Own.AdaptsWidth = Chosen == Shared && !Extra;
  Own.Batch = Chosen == Strict ? 1 : Batch;
  Own.History = Given.OscarHistory;
  if (Given.OscarArenaMb)
    Own.ArenaSize =
        size_t(optionInRange("oscar_arena_mb", Given.OscarArenaMb, 64, 1 << 25))
        << 20;
  Own.CanAlias = canAlias();
  Own.SubheapCount = min(max(2 * countProcessors(), 4U), MaxSubheaps);
  if (Own.CanAlias)
    watchOwnership(Own);
  Own.IsReady = true;
  Parameters.seal();
  readMappingLimit();
  readAddressLimit();
  if (Given.Verbosity < 1)
    return;
  verbose(1, "Oscar is in %s mode, and frees by %s", Given.OscarMode,
          Own.UsesRemap        ? "mremap"
          : hasSharedMarkers() ? "guard markers"
                               : "munmap");
  if (!Own.CanAlias)
    verbose(1,
            "the emulator cannot alias memory, so every object takes a page");
}

} // namespace backstop::oscar
