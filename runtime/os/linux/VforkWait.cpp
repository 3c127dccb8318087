//===- VforkWait.cpp - Waiting for a child to exit or exec ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/VforkWait.h"
#include "os/Memory.h"
#include "os/Threads.h"
#include "os/linux/Syscall.h"

#include <linux/futex.h>
#include <sched.h>

namespace backstop::os {

struct VforkWait::SharedState {
  robust_list_head Head;
  robust_list Entry;
  /// This futex is zero until the child has started.
  uint32_t Word;
};

bool VforkWait::takeOver(uint64_t &Flags) {
  if (!(Flags & CLONE_VFORK))
    return false;
  const long Page = mapShared(PageSize);
  if (failed(Page))
    return false;
  Shared = reinterpret_cast<SharedState *>(Page);
  Shared->Head.list.next = &Shared->Entry;
  Shared->Entry.next = &Shared->Head.list;
  Shared->Head.futex_offset = __builtin_offsetof(SharedState, Word) -
                              __builtin_offsetof(SharedState, Entry);
  Flags &= ~uint64_t(CLONE_VFORK);
  return true;
}

void VforkWait::startInChild() const {
  if (!Shared)
    return;
  // This replaces no list, since libc gives none to a child of clone.
  const bool IsHeld =
      !sys(SYS_set_robust_list, &Shared->Head, sizeof(Shared->Head));
  __atomic_store_n(&Shared->Word,
                   IsHeld ? threadId() | FUTEX_WAITERS : FUTEX_OWNER_DIED,
                   __ATOMIC_RELEASE);
}

void VforkWait::finishInParent(bool HasChild) const {
  if (!Shared)
    return;
  // A child that is killed before it has started releases nothing.
  constexpr unsigned MaxWaitsForStart = 3000;
  const timespec Interval = toTimespec(10 * Millisecond);
  for (unsigned Waits = 0; HasChild; ++Waits) {
    const uint32_t Seen = __atomic_load_n(&Shared->Word, __ATOMIC_ACQUIRE);
    if (Seen ? Seen & FUTEX_OWNER_DIED : Waits == MaxWaitsForStart)
      break;
    sys(SYS_futex, &Shared->Word, FUTEX_WAIT, Seen, Seen ? nullptr : &Interval);
  }
  unmap(uintptr_t(Shared), PageSize);
}

} // namespace backstop::os
