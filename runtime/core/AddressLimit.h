//===- AddressLimit.h - Tell of a limit on address space --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mirror and the allocators keep addresses mapped that hold nothing, and a
// limit counts them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_ADDRESSLIMIT_H
#define BACKSTOP_CORE_ADDRESSLIMIT_H

#include "core/Hooks.h"

namespace backstop {

/// Call this before the address space is limited or locked.
inline void announceLimit() {
  for (auto *Run : hook::AddressSpaceWanted)
    Run();
}

/// Has the runtime's mappings make way, so that all fit into \p Limit bytes.
inline void applyLimit(size_t Limit) {
  for (auto *Run : hook::AddressSpaceLimited)
    Run(Limit);
}

/// Call this when the kernel has refused memory, with no lock held. Returns
/// whether to try again.
inline bool discoverLimit() {
  auto *Run = hook::AddressSpaceRefused.first();
  return Run && Run();
}

/// Makes a request of the program's for about \p Size bytes, and repeats it
/// while \p IsRefused holds for its result and the allocator can make room.
template <typename Function, typename Predicate>
auto requestRoom(size_t Size, Function Request, Predicate IsRefused) {
  for (unsigned Attempt = 0;; ++Attempt) {
    const auto Result = Request();
    auto *MakeRoom = IsRefused(Result) ? hook::RoomWanted.first() : nullptr;
    if (!MakeRoom || !MakeRoom(Size, Attempt))
      return Result;
  }
}

} // namespace backstop

#endif // BACKSTOP_CORE_ADDRESSLIMIT_H
