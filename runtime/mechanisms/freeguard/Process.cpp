//===- Process.cpp - What concerns the whole process ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Options.h"
#include "mechanisms/freeguard/Faults.h"
#include "mechanisms/freeguard/Large.h"
#include "mechanisms/freeguard/Pacing.h"
#include "mechanisms/freeguard/Room.h"
#include "mechanisms/freeguard/SparePages.h"
#include "mechanisms/freeguard/Threads.h"
#include "services/heap/Fork.h"

using namespace backstop;
using namespace backstop::freeguard;

void heap::start() {
  configure();
  watchFaults();
  if (mayStopThreads())
    addHooks({{hook::RoomWanted, makeRoomForProgram}});
}

bool heap::mayStopThreads() { return options().FreeguardSweep; }

bool heap::trim() {
  if (Parameters->Sweeps)
    sweepNow();
  const bool HadSpares = dropSparePages();
  return trimHeaps() || HadSpares;
}

heap::Usage heap::usage() {
  Usage Total = {};
  addUsageOfHeaps(Total);
  addUsageOfLarge(Total);
  return Total;
}

bool heap::beforeFork() {
  lockForFork();
  return true;
}

void heap::afterForkInParent() { unlockAfterFork(); }

void heap::afterUnpreparedFork() {
  // A heap that changes hands is reseeded then.
  if (ThreadHeap)
    ThreadHeap->reseed();
  reseedArena();
}

void heap::afterForkInChild() {
  afterUnpreparedFork();
  // A thread that an earlier handler has started may have a heap already.
  if (!hasYieldedInChild())
    disownOtherHeaps();
  unlockAfterFork();
}

void heap::lockAllMutexes() {
  pauseHeaps();
  ArenaMutex.acquire();
}

void heap::unlockAllMutexes() {
  ArenaMutex.release();
  resumeHeaps();
}
