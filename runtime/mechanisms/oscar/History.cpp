//===- History.cpp - Where objects were allocated and freed ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/History.h"
#include "core/Print.h"
#include "mechanisms/oscar/Metadata.h"
#include "os/Lock.h"
#include "os/Threads.h"
#include "services/heap/Mutex.h"

using namespace backstop::heap;

namespace backstop::oscar {

namespace {
struct Entry {
  /// This is the object's address, inverted so that a scan does not take it for
  /// a pointer.
  uintptr_t Key;
  size_t Size;
  /// Links a live object into its hash bucket, and a freed one to the object
  /// that was freed next.
  Entry *Next;
  RecordedStack Freed, Allocated;
};
} // namespace

/// This is only taken under a subheap's lock, so a fork never finds it held.
static Mutex HistoryMutex;
static MetadataSource Source;
constexpr unsigned BucketBits = 18;
static Entry **Buckets;
static Entry *Oldest, *Latest, *Spare;
static size_t FreedCount;

void startHistory() {
  if (Parameters->History && !(Buckets = reinterpret_cast<Entry **>(
                                   mapPages(sizeof(Entry *) << BucketBits))))
    fatal("out-of-memory", "no room for oscar_history");
}

void Event::capture(uintptr_t Caller) {
  if (!(IsKept = Buckets))
    return;
  StackTrace Trace;
  Trace.unwind(skipBoundary(skipTo(Frame::current(), Caller)), nullptr,
               RecordedStack::MaxSize);
  const ThreadId Self = ThreadId::current();
  Stack.Thread = Self.Thread == Self.Process ? 0 : Self.Thread;
  Stack.Size = Trace.Size;
  copyBytes(Stack.Pcs, Trace.Pcs, Trace.Size * sizeof(*Trace.Pcs));
}

static Entry *&bucketOf(uintptr_t Start) {
  return Buckets[Start * 0x9e3779b97f4a7c15 >> (64 - BucketBits)];
}

void Event::addLive(uintptr_t Start) const {
  ScopedLock Lock(HistoryMutex);
  Entry *New = Spare;
  if (New)
    Spare = New->Next;
  else if (!(New = static_cast<Entry *>(Source.cut(sizeof(Entry)))))
    return;
  New->Key = ~Start;
  New->Allocated = Stack;
  New->Allocated.Action = "previously allocated";
  New->Next = bucketOf(Start);
  bucketOf(Start) = New;
}

void Event::addFreed(uintptr_t Start, size_t Size) const {
  ScopedLock Lock(HistoryMutex);
  Entry **Link = &bucketOf(Start);
  while (*Link && (*Link)->Key != ~Start)
    Link = &(*Link)->Next;
  Entry *Found = *Link;
  if (!Found)
    return;
  *Link = Found->Next;
  Found->Size = Size;
  Found->Freed = Stack;
  Found->Freed.Action = "freed";
  Found->Next = nullptr;
  (Oldest ? Latest->Next : Oldest) = Found;
  Latest = Found;
  if (++FreedCount <= Parameters->History)
    return;
  Entry *Forgotten = Oldest;
  Oldest = Forgotten->Next;
  Forgotten->Next = Spare;
  Spare = Forgotten;
  --FreedCount;
}

void recall(uintptr_t Address, ObjectInfo &Known, Past &Stacks) {
  // Other threads may recycle an entry meanwhile, which can cut this short.
  size_t Steps = Parameters->History;
  for (const Entry *Each = Oldest; Each && Steps--; Each = Each->Next) {
    if (Address - ~Each->Key >= max<size_t>(Each->Size, 1) ||
        !Each->Freed.Action)
      continue;
    Stacks[0] = Each->Freed;
    Stacks[1] = Each->Allocated;
    Known.Start = ~Each->Key;
    Known.Size = Each->Size;
    Known.Past = Stacks;
  }
}

} // namespace backstop::oscar
