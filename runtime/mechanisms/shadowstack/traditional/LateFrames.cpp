//===- LateFrames.cpp - Frames that come after stop() ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A plain library's destructor may call protected code whose runtime has
// already freed its memory, just before both are unmapped. No destructor
// follows, so the return addresses go in a list that is mapped only while it
// has entries.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/Thread.h"
#include "os/Lock.h"
#include "os/Memory.h"

using namespace backstop;
using namespace backstop::traditional;

/// Held while the three variables below are used.
static Lock Keeper;
static Entry *Frames;
static size_t Count, Capacity;

static void resize(size_t NewCapacity) {
  Entry *New = nullptr;
  if (NewCapacity) {
    New = reinterpret_cast<Entry *>(mapHidden(NewCapacity * sizeof(Entry)));
    copyBytes(New, Frames, Count * sizeof(Entry));
  }
  if (Frames)
    os::unmap(uintptr_t(Frames), Capacity * sizeof(Entry));
  Frames = New;
  Capacity = NewCapacity;
}

void traditional::putLate(uintptr_t Position, uintptr_t Value) {
  changeAlone(Keeper, [&] {
    if (Count == Capacity)
      resize(max(2 * Capacity, PageSize / sizeof(Entry)));
    Frames[Count++] = {Value, Position};
  });
}

uintptr_t traditional::takeLate(uintptr_t Position) {
  uintptr_t Value = 0;
  changeAlone(Keeper, [&] {
    size_t Index = Count;
    while (Index && Frames[Index - 1].Position != Position)
      --Index;
    if (!Index)
      return;
    Value = Frames[Index - 1].Value;
    for (; Index < Count; ++Index)
      Frames[Index - 1] = Frames[Index];
    if (!--Count)
      resize(0);
  });
  return Value;
}
