//===- Access.h - Sharing a heap with visitors ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only a heap's owner uses its lanes, so the quick paths need no lock. Its bags
// and its totals change only on the slow paths. While the owner is on none,
// another thread may use them too, and is then called a visitor. It does so to
// take back the remote frees of an idle owner, or to fork.
//
// The lock is biased. An owner sets a flag and reads another, with no atomic
// instruction, and a visitor makes up for the missing fence with membarrier.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_ACCESS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_ACCESS_H

#include "base/Base.h"
#include "services/heap/Mutex.h"

namespace backstop::freeguard {

/// A visitor holds this mutex. It is taken before ArenaMutex.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern heap::Mutex VisitorMutex __attribute__((visibility("hidden")));

/// This is the address of the lock whose heap is being visited, or AllHeaps, or
/// zero.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern uintptr_t Visited __attribute__((visibility("hidden")));
constexpr uintptr_t AllHeaps = 1;

/// Each heap has one of these.
struct BiasedLock {
  /// Whether the heap's owner is on a slow path.
  bool IsChanging;
};

/// Keeps visitors out while the owner is on a slow path. It may nest.
class OwnerAccess {
public:
  explicit OwnerAccess(BiasedLock &Own)
      : Own(Own), WasChanging(Own.IsChanging) {
    __atomic_store_n(&Own.IsChanging, true, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__builtin_expect(__atomic_load_n(&Visited, __ATOMIC_ACQUIRE), 0) &&
        !WasChanging)
      awaitVisitor(Own);
  }
  ~OwnerAccess() {
    __atomic_store_n(&Own.IsChanging, WasChanging, __ATOMIC_RELEASE);
  }
  OwnerAccess(const OwnerAccess &) = delete;
  OwnerAccess &operator=(const OwnerAccess &) = delete;

private:
  static void awaitVisitor(BiasedLock &Own);

  BiasedLock &Own;
  const bool WasChanging;
};

/// Keeps the owner off its slow paths. It converts to false if the owner is on
/// one, or if the kernel refuses the barrier.
class VisitorAccess {
public:
  explicit VisitorAccess(BiasedLock &Other);
  ~VisitorAccess();
  VisitorAccess(const VisitorAccess &) = delete;
  VisitorAccess &operator=(const VisitorAccess &) = delete;

  explicit operator bool() const { return IsGranted; }

private:
  heap::ScopedLock Lock;
  /// Visited is restored to this, which is AllHeaps within a fork handler and
  /// otherwise zero.
  const uintptr_t Before;
  bool IsGranted;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_ACCESS_H
