//===- Faults.cpp - Telling a stale access from other faults --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Faults.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/BlockMap.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/History.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "services/heap/Report.h"

using namespace backstop::heap;

namespace backstop::oscar {

/// The block map has only the first block of a dedicated view, so this searches
/// the lists of views. It needs no lock: metadata stays mapped, so a race can
/// at worst cut the search short.
static bool isInLiveDedicatedView(uintptr_t Address) {
  for (const Subheap &Each : allSubheaps())
    for (const View *In = Each.Views.first(); In; In = In->Next)
      if (In->Is == View::Kind::Dedicated && Address >= In->Start &&
          Address < In->End) {
        const Block *Home = entryOf(In->Start);
        return isBlock(Home) && Home->Held;
      }
  return false;
}

/// Reports a use after free. It takes no lock, because the fault may be in a
/// handler that has interrupted malloc. It returns if the page belongs to a
/// live object, which the program must have unmapped itself.
__attribute__((noinline)) static void report(uintptr_t Address,
                                             const ucontext_t &Context) {
  if (isInLiveDedicatedView(Address))
    return;
  ObjectInfo Known;
  if (Block *Home = entryOf(Address); isBlock(Home)) {
    // The record comes first: a free that is under way may still hold the page.
    const Object Found = objectAround(*Home, Address);
    if (Found ? Found.Known->IsLive
              : Home->Held >> Address / PageSize % BlockPages & 1)
      return;
    if (Found)
      Known = Found.describe();
  }
  Past Stacks;
  recall(Address, Known, Stacks);
  reportStaleAccess(
      Address, Known, Context,
      Known.Past ? "the pointer has outlived its object."
                 : "an overflow into freed memory looks the same. "
                   "BACKSTOP_OPTIONS=oscar_history=100000 shows where an "
                   "object was freed.");
}

static bool filter(siginfo_t &Info, ucontext_t &Context) {
  // A guard marker gives the same code as a hole does.
  const uintptr_t Address = uintptr_t(Info.si_addr);
  if (Info.si_code != SEGV_MAPERR || !wasHandedOut(Address))
    return false;
  if (!ownsHeap()) {
    takeOverHeap();
    return true;
  }
  report(Address, Context);
  return false;
}

/// The kernel reports a poisoned page as it does a hardware error. A real error
/// lies in a live object, and is passed on.
static bool filterPoison(siginfo_t &Info, ucontext_t &Context) {
  const uintptr_t Address = uintptr_t(Info.si_addr);
  if (Info.si_code > 0 && wasHandedOut(Address))
    report(Address, Context);
  return false;
}

void watchFaults() {
  __backstop_heap_filter_faults_v1(filter);
  watchSignal(SIGBUS, filterPoison);
}

} // namespace backstop::oscar
