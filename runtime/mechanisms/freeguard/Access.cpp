//===- Access.cpp - Sharing a heap with visitors --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Access.h"
#include "os/Threads.h"

namespace backstop::freeguard {

heap::Mutex VisitorMutex;
uintptr_t Visited;

void OwnerAccess::awaitVisitor(BiasedLock &Own) {
  const uintptr_t Now = __atomic_load_n(&Visited, __ATOMIC_ACQUIRE);
  if (Now != uintptr_t(&Own) && Now != AllHeaps)
    return;
  __atomic_store_n(&Own.IsChanging, false, __ATOMIC_RELAXED);
  const heap::ScopedLock Lock(VisitorMutex);
  __atomic_store_n(&Own.IsChanging, true, __ATOMIC_RELAXED);
}

VisitorAccess::VisitorAccess(BiasedLock &Other)
    : Lock(VisitorMutex), Before(Visited) {
  __atomic_store_n(&Visited, Before ? Before : uintptr_t(&Other),
                   __ATOMIC_SEQ_CST);
  IsGranted = os::fenceAllThreads() &&
              !__atomic_load_n(&Other.IsChanging, __ATOMIC_ACQUIRE);
}

VisitorAccess::~VisitorAccess() {
  __atomic_store_n(&Visited, Before, __ATOMIC_RELEASE);
}

} // namespace backstop::freeguard
