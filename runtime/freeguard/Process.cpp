//===- Process.cpp - What concerns the whole process ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "freeguard/Large.h"
#include "freeguard/Threads.h"

using namespace backstop;
using namespace backstop::freeguard;

void heap::start() { configure(); }

bool heap::trim() { return trimHeaps(); }

heap::Usage heap::usage() {
  Usage Total = {};
  addUsageOfHeaps(Total);
  addUsageOfLarge(Total);
  return Total;
}

void heap::beforeFork() {
  ArenaMutex.lock();
  setHoldsAllMutexes(true);
}

void heap::afterForkInParent() {
  setHoldsAllMutexes(false);
  ArenaMutex.unlock();
}

void heap::afterForkInChild() {
  // A heap that changes hands is reseeded then.
  if (ThreadHeap)
    ThreadHeap->reseed();
  reseedArena();
  afterForkInParent();
}
