//===- Stop.cpp - Freeing the layout's memory -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The modules that one dlclose unloads may all use one's copy of the runtime,
// and their destructors run in any order. So the memory goes with the last of
// them. LateFrames.cpp serves protected code that runs later still.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/Thread.h"
#include "os/Peek.h"

using namespace backstop;
using namespace backstop::traditional;

/// Calls \p Visit with the state and the compact stack of each thread that
/// still has one. The storage of a thread that ended unnoticed may be gone.
template <typename Visitor> static void forEachThread(Visitor Visit) {
  Process->Mappings->forEach([&](const MappingRecord &Record) {
    if (Record.Owner <= MappingRecord::SavedCopies)
      return;
    auto *Thread = reinterpret_cast<volatile ThreadState *>(Record.Owner);
    auto *Stack =
        reinterpret_cast<const CompactStack *>(Record.Pages.Start + PageSize);
    if (peekOrZero(uintptr_t(&Thread->Stack)) == encode(Stack))
      Visit(*Thread, *Stack);
  });
}

/// Whether the oldest frame on \p Stack is still there to return. One that an
/// exception has abandoned has had its return address overwritten.
static bool hasLiveFrame(const CompactStack &Stack) {
  constexpr uintptr_t CanPivot = uintptr_t(1) << BACKSTOP_CAN_PIVOT_BIT;
  Entry Oldest;
  return peek(uintptr_t(&Stack.Bottom + 1), Oldest) && Oldest.Position &&
         peekOrZero(alignUp(Oldest.Position, sizeof(uintptr_t))) ==
             (Oldest.Value & ~CanPivot);
}

void traditional::stop() {
  Ledger *Mappings = Process->Mappings;
  if (!Mappings || __atomic_sub_fetch(&Mappings->Users, 1, __ATOMIC_ACQ_REL))
    return;
  // A destructor that is yet to run may wait for such a thread to return.
  bool IsInUse = false;
  forEachThread([&](volatile ThreadState &Thread, const CompactStack &Stack) {
    IsInUse |= &Thread != &thread() && hasLiveFrame(Stack);
  });
  if (IsInUse)
    return;

  forEachThread([](volatile ThreadState &Thread, const CompactStack &) {
    detachStack(Thread);
  });
  const LooseSlots Loose = looseSlots();
  Process.unseal() = {};
  Process.seal();
  Loose.destroy();
  Mappings->destroy();
}
