//===- Handshake.cpp - Making a parent wait for its child -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Handshake.h"
#include "core/Print.h"
#include "os/Memory.h"
#include "os/Threads.h"
#include "services/heap/Pages.h"

#include <linux/futex.h>

namespace backstop::oscar {

struct Handshake::Page {
  robust_list_head Head;
  robust_list Only;
  /// This word starts as zero. It becomes the child's ID with FUTEX_WAITERS
  /// during the copy, and FUTEX_OWNER_DIED afterwards.
  uint32_t Word;
};

/// A child that is killed before it begins leaves no trace, so the parent gives
/// up after this long.
constexpr long SecondsToBegin = 60;

void Handshake::prepare() {
  const long Start = os::mapShared(PageSize);
  if (failed(Start))
    fatal("fork-failed", "cannot share a page with the child: %s",
          describeError(Start));
  Shared = reinterpret_cast<Page *>(Start);
  Shared->Head.list.next = &Shared->Only;
  Shared->Only.next = &Shared->Head.list;
  Shared->Head.futex_offset = offsetof(Page, Word) - offsetof(Page, Only);
}

static bool leaveZero(uint32_t &Word, uint32_t Value) {
  uint32_t Zero = 0;
  return __atomic_compare_exchange_n(&Word, &Zero, Value, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

void Handshake::beginInChild() {
  if (!Shared)
    return;
  if (failed(os::getRobustList(OldList, OldListSize)))
    OldListSize = 0;
  else
    os::setRobustList(&Shared->Head, sizeof(Shared->Head));
  if (!leaveZero(Shared->Word, os::threadId() | FUTEX_WAITERS))
    fatal("fork-failed",
          "the child did not run for %ld seconds, and its parent has gone on "
          "to change the heap",
          SecondsToBegin);
}

void Handshake::finishInChild() {
  if (!Shared)
    return;
  __atomic_store_n(&Shared->Word, FUTEX_OWNER_DIED, __ATOMIC_SEQ_CST);
  os::futexWake(&Shared->Word, 1, os::FutexScope::Shared);
  if (OldListSize)
    os::setRobustList(OldList, OldListSize);
  heap::unmapPages(uintptr_t(Shared), PageSize);
  Shared = nullptr;
}

void Handshake::finishInParent(bool HasChild) {
  if (!Shared)
    return;
  // The wait is made in short steps, so that time spent frozen or suspended
  // does not count.
  for (long Waited = HasChild ? 0 : SecondsToBegin;;) {
    if (Waited >= SecondsToBegin)
      leaveZero(Shared->Word, FUTEX_OWNER_DIED);
    const uint32_t Seen = __atomic_load_n(&Shared->Word, __ATOMIC_SEQ_CST);
    if (Seen & FUTEX_OWNER_DIED)
      break;
    Waited += os::futexWait(&Shared->Word, Seen, Second,
                            os::FutexScope::Shared) == -ETIMEDOUT;
  }
  heap::unmapPages(uintptr_t(Shared), PageSize);
  Shared = nullptr;
}

} // namespace backstop::oscar
