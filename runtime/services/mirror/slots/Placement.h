//===- Placement.h - Where the mirror goes ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A survey is a coarse picture of the address space, from which an origin is
// chosen. Nothing here makes a system call, so it can be tested on any picture.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_PLACEMENT_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_PLACEMENT_H

#include "os/Random.h"
#include "services/mirror/Layout.h"

namespace backstop {

class Survey {
public:
  enum Use {
    /// Inaccessible memory.
    Reserved,
    /// Memory that is not writable, or is too large to be for stacks.
    Accessible,
    /// Memory that a fibre's stack could lie in.
    Writable,
    /// Where the main stack and those of threads are.
    Stacks,
    /// Any of those that takes a cell or more. add() sees to this itself.
    Vast,
    UseCount
  };

  /// Notes that \p R has the use \p Most, and all those before it.
  void add(Range R, Use Most);

  /// Returns an origin whose region holds nothing that was noted, or zero.
  uintptr_t chooseClear(Random &Numbers) const;

  /// Returns an origin for a sparse mirror that lies among other mappings, or
  /// zero. It spares as many of their slots as it can. \p MayTakeReserved says
  /// that slots may replace inaccessible memory.
  uintptr_t chooseAmongOthers(Random &Numbers,
                              bool MayTakeReserved = false) const;

private:
  static constexpr uintptr_t CellSize = uintptr_t(1) << 36;
  static constexpr size_t CellCount = arch::AddressSpaceSize / CellSize;

  bool has(Use Wanted, size_t Cell) const {
    return Cells[Wanted][Cell / 8] >> Cell % 8 & 1;
  }

  /// Whether anything of the use \p Wanted lies in or near \p R.
  bool isNear(Range R, Use Wanted) const;

  /// Whether the slots of what has the use \p Served keep away from \p Avoided.
  bool slotsAvoid(uintptr_t Origin, Use Served, Use Avoided) const;

  uint8_t Cells[UseCount][CellCount / 8] = {};
  /// Every region holds the middle of the address space. This is the free range
  /// around that.
  Range Middle = UserSpace;
};

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_PLACEMENT_H
