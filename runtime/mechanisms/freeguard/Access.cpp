//===- Access.cpp - Sharing a heap with visitors --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Access.h"
#include "os/linux/Syscall.h"

#include <linux/membarrier.h>

namespace backstop::freeguard {

heap::Mutex VisitorMutex;
uintptr_t Visited;

void OwnerAccess::awaitVisitor(Heap &Own) {
  const uintptr_t Now = __atomic_load_n(&Visited, __ATOMIC_ACQUIRE);
  if (Now != uintptr_t(&Own) && Now != AllHeaps)
    return;
  __atomic_store_n(&Own.IsChanging, false, __ATOMIC_RELAXED);
  const heap::ScopedLock Lock(VisitorMutex);
  __atomic_store_n(&Own.IsChanging, true, __ATOMIC_RELAXED);
}

static bool fenceAllThreads() {
  auto Run = [](int Command) {
    return !failed(sys(SYS_membarrier, Command, 0, 0));
  };
  return Run(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ||
         (Run(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
          Run(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
}

VisitorAccess::VisitorAccess(Heap &Other)
    : Lock(VisitorMutex), Before(Visited) {
  __atomic_store_n(&Visited, Before ? Before : uintptr_t(&Other),
                   __ATOMIC_SEQ_CST);
  IsGranted = fenceAllThreads() &&
              !__atomic_load_n(&Other.IsChanging, __ATOMIC_ACQUIRE);
}

VisitorAccess::~VisitorAccess() {
  __atomic_store_n(&Visited, Before, __ATOMIC_RELEASE);
}

} // namespace backstop::freeguard
