//===- LooseSlots.h - Return addresses of other stacks ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Frames on fibres and alternate signal stacks do not nest with those of the
// thread's own stack, and can move between threads. Their return addresses go
// in one table of three levels, by position, so that switching stacks needs no
// hook. It is lock-free, and needs no relocation.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_LOOSESLOTS_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_LOOSESLOTS_H

#include "abi/TraditionalStack.h"
#include "base/Range.h"
#include "os/Memory.h"

namespace backstop::traditional {

/// Returns \p Size bytes of zeroed pages, or does not return.
using Allocator = uintptr_t(size_t Size);

/// Makes the node that \p Link points to, unless it is there or \p Allocate is
/// null.
template <typename Pointer>
Pointer requireNode(Pointer &Link, size_t Size, Allocator *Allocate) {
  Pointer Node = __atomic_load_n(&Link, __ATOMIC_ACQUIRE);
  if (Node || !Allocate)
    return Node;
  const uintptr_t New = Allocate(Size);
  if (__atomic_compare_exchange_n(&Link, &Node, Pointer(New), false,
                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return Pointer(New);
  os::unmap(New, Size);
  return Node;
}

class LooseSlots {
public:
  static constexpr uintptr_t Fanout = 1 << BACKSTOP_LOOSE_BITS;
  static constexpr size_t NodeSize = Fanout * sizeof(uintptr_t);

  static uintptr_t require(uintptr_t &Link, Allocator *Allocate) {
    return requireNode(Link, NodeSize, Allocate);
  }

  explicit LooseSlots(uintptr_t Root) : Root(Root) {}

  void put(uintptr_t Position, uintptr_t Value, Allocator *Allocate) const {
    *find(Position, Allocate) = Value;
  }

  /// Returns zero if there is no value.
  uintptr_t peek(uintptr_t Position) const {
    const uintptr_t *Slot = find(Position, nullptr);
    return Slot ? *Slot : 0;
  }

  /// Like peek(), but the value expires.
  uintptr_t take(uintptr_t Position) const {
    uintptr_t *Slot = find(Position, nullptr);
    uintptr_t Value = Slot ? *Slot : 0;
    if (Value)
      *Slot = 0;
    return Value;
  }

  /// Gives back the pages that serve only \p Positions.
  void release(Range Positions) const {
    constexpr uintptr_t PerLeaf = Fanout << BACKSTOP_LOOSE_SHIFT;
    for (uintptr_t Start = alignDown(Positions.Start, PerLeaf);
         Start < Positions.End; Start += PerLeaf) {
      auto Leaf = reinterpret_cast<uintptr_t>(find(Start, nullptr));
      Range Part = Positions.within({Start, Start + PerLeaf});
      // An allocator may never hand these addresses out again.
      if (Leaf && Part.size() == PerLeaf) {
        const uintptr_t Parent = require(child(Root, Start, 2), nullptr);
        if (__atomic_exchange_n(&child(Parent, Start, 1), 0, __ATOMIC_ACQ_REL))
          os::unmap(Leaf, NodeSize);
        continue;
      }
      Range Pages =
          Range{Leaf + (Part.Start - Start) / 2, Leaf + (Part.End - Start) / 2}
              .innerPages();
      if (Leaf && !Pages.empty())
        os::advise(Pages.Start, Pages.size(), os::Advice::Discard);
    }
  }

  /// Unmaps the table, which no one may be using.
  void destroy() const { destroy(Root, 2); }

private:
  static void destroy(uintptr_t Node, int Level) {
    if (!Node)
      return;
    for (uintptr_t I = 0; Level && I < Fanout; ++I)
      destroy(reinterpret_cast<uintptr_t *>(Node)[I], Level - 1);
    os::unmap(Node, NodeSize);
  }

  static uintptr_t &child(uintptr_t Node, uintptr_t Position, int Level) {
    int Shift = BACKSTOP_LOOSE_SHIFT + Level * BACKSTOP_LOOSE_BITS;
    return reinterpret_cast<uintptr_t *>(Node)[(Position >> Shift) % Fanout];
  }

  uintptr_t *find(uintptr_t Position, Allocator *Allocate) const {
    uintptr_t Node = Root;
    for (int Level = 2; Node && Level > 0; --Level)
      Node = require(child(Node, Position, Level), Allocate);
    return Node ? &child(Node, Position, 0) : nullptr;
  }

  uintptr_t Root;
};

} // namespace backstop::traditional

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_LOOSESLOTS_H
