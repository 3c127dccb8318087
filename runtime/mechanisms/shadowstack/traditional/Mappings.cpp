//===- Mappings.cpp - The traditional layout's memory ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Limits on address space and on locked memory count inaccessible pages too. So
// the room for growth is not reserved: it is merely where no one else looks.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/Mappings.h"
#include "core/Print.h"
#include "mechanisms/shadowstack/traditional/Thread.h"
#include "os/Memory.h"
#include "os/Random.h"

using namespace backstop;
using namespace backstop::traditional;

static constexpr uintptr_t TiB = uintptr_t(1) << 40;

/// The place is below 16 TiB, which leaves room for a mirror.
static uintptr_t randomPlace() {
  return alignDown(TiB + Random().next() % (14 * TiB), PageSize);
}

/// Returns the start of \p Size bytes of addresses that are probably free.
static uintptr_t takePlace(size_t Size) {
  Ledger *Mappings = Process->Mappings;
  if (!Mappings)
    return randomPlace();
  return uintptr_t(Mappings) +
         __atomic_fetch_add(&Mappings->Taken, Size, __ATOMIC_RELAXED) % TiB;
}

static void hide(uintptr_t Start, size_t Size) {
  os::advise(Start, Size, os::Advice::ExcludeFromDumps);
  os::advise(Start, Size, os::Advice::NoHugePages);
}

static uintptr_t mapOrDie(uintptr_t Hint, size_t Size) {
  long Start = os::map(Hint, Size, PROT_READ | PROT_WRITE, MAP_NORESERVE);
  if (failed(Start))
    fatal("shadow-setup-failed",
          "%zu KiB of shadow stack cannot be mapped: %s\nHINT: raise ulimit -v "
          "or the commit limit, or lower shadow_stack_kb in BACKSTOP_OPTIONS",
          Size / 1024, describeError(Start));
  hide(Start, Size);
  return Start;
}

uintptr_t traditional::mapHidden(size_t Size) {
  return mapOrDie(takePlace(Size), Size);
}

Range traditional::mapGuarded(size_t Size, size_t Most) {
  constexpr size_t Guards = 2 * PageSize;
  const uintptr_t Place = takePlace(Most + Guards);
  uintptr_t Start = mapOrDie(Place, Size + Guards);
  // The kernel has put it among the program's mappings.
  if (Start != Place && Size < Most) {
    os::unmap(Start, Size + Guards);
    Size = Most;
    Start = mapOrDie(0, Size + Guards);
  }
  const Range Pages = {Start, Start + Size + Guards};
  const uintptr_t GuardPages[] = {Pages.Start, Pages.End - PageSize};
  for (uintptr_t Guard : GuardPages)
    if (long Error = os::protect(Guard, PageSize, PROT_NONE))
      fatal("shadow-setup-failed",
            "a shadow stack's guard page cannot be made: %s\nHINT: raise "
            "vm.max_map_count, or run fewer threads",
            describeError(Error));
  return Pages;
}

bool traditional::growGuarded(Range &Pages, size_t Size) {
  if (os::mapNoReplace(Pages.End, Size))
    return false;
  hide(Pages.End, Size);
  const uintptr_t Guard = Pages.End - PageSize;
  if (os::protect(Guard, Size, PROT_READ | PROT_WRITE)) {
    os::protect(Guard, PageSize, PROT_NONE);
    os::unmap(Pages.End, Size);
    return false;
  }
  Pages.End += Size;
  return true;
}

void MappingRecord::release() {
  // A child of fork must never find a record of pages that are gone.
  const Range Old = Pages;
  Pages = {};
  __atomic_store_n(&Owner, Unused, __ATOMIC_RELEASE);
  if (!Old.empty())
    os::unmap(Old.Start, Old.size());
}

Ledger *Ledger::create() {
  auto *New = reinterpret_cast<Ledger *>(mapHidden(PageSize));
  New->Taken = PageSize;
  New->Users = 1;
  return New;
}

void Ledger::destroy() {
  forEach([](MappingRecord &Record) { Record.release(); });
  while (LedgerPage *Page = First.Next) {
    First.Next = Page->Next;
    os::unmap(uintptr_t(Page), PageSize);
  }
  os::unmap(uintptr_t(this), PageSize);
}

MappingRecord &Ledger::add(uintptr_t Owner, Range Pages) {
  for (LedgerPage *Page = &First;;) {
    for (MappingRecord &Record : Page->Records) {
      uintptr_t Found = __atomic_load_n(&Record.Owner, __ATOMIC_RELAXED);
      if (Found == MappingRecord::Unused &&
          __atomic_compare_exchange_n(&Record.Owner, &Found, Owner, false,
                                      __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
        Record.Pages = Pages;
        return Record;
      }
    }
    Page = requireNode(Page->Next, PageSize, mapHidden);
  }
}
