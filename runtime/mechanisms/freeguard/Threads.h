//===- Threads.h - Which thread has which heap ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread takes a heap when it first allocates and leaves it, with its live
// objects, to a later thread. In between, a thread that frees into it borrows
// it. So there are never more heaps than two for each thread at once.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_THREADS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_THREADS_H

#include "mechanisms/freeguard/Heap.h"

namespace backstop::freeguard {

/// This is the calling thread's heap. It is null before the thread's first
/// allocation, and after its destructors.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern __thread Heap *ThreadHeap __attribute__((visibility("hidden")));

/// Provides the heap to allocate from. A thread that is past its destructors
/// has one only for the life of this object.
class HeapInUse {
public:
  HeapInUse() : Own(ThreadHeap ? ThreadHeap : acquire()) {}
  ~HeapInUse() {
    if (Own && Own != ThreadHeap)
      giveUp(*Own);
  }
  HeapInUse(const HeapInUse &) = delete;
  HeapInUse &operator=(const HeapInUse &) = delete;

  /// Returns null for lack of memory.
  Heap *get() const { return Own; }

private:
  static Heap *acquire();
  static void giveUp(Heap &Own);

  Heap *Own;
};

/// Owns a heap for the life of this object, if no thread has it. It converts to
/// false otherwise.
class BorrowedHeap {
public:
  explicit BorrowedHeap(Heap &Wanted);
  ~BorrowedHeap();
  BorrowedHeap(const BorrowedHeap &) = delete;
  BorrowedHeap &operator=(const BorrowedHeap &) = delete;

  explicit operator bool() const { return Own; }

private:
  Heap *Own;
};

/// Takes back the remote frees of \p Other on its behalf, if no thread has it.
void takeBackIfUnowned(Heap &Other);

/// Trims this thread's heap and those that no thread has, and gives back what
/// has been freed into the others.
bool trimHeaps();

/// Unmaps the empty bags of all heaps, and returns whether there were any.
bool unmapEmptyBags();

/// Returns the first heap, from which NextOfAll leads to the others.
Heap *firstHeap();

/// Keeps the other threads off their slow paths, for a fork or a sweep.
void pauseHeaps();
void resumeHeaps();

/// In the child of a fork, frees the heaps of the threads that are gone for new
/// threads to adopt. Needs ArenaMutex.
void disownOtherHeaps();

void addUsageOfHeaps(heap::Usage &Total);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_THREADS_H
