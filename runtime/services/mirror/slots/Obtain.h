//===- Obtain.h - Find or make the mirror -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread's %gs base is the mirror's origin, and normally the only place that
// holds it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_OBTAIN_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_OBTAIN_H

#include "base/Base.h"

namespace backstop {

struct MirrorRequest {
  /// Whether to make the mirror whole, if that is possible.
  bool PrefersWhole;
  /// Whether other threads may exist.
  bool MayHaveThreads;
  /// Random bits, or zero to ask the kernel.
  uint64_t Seed;
};

struct ObtainedMirror {
  /// This is zero if there is no mirror.
  uintptr_t Origin;
  /// Why there is none, or else why %gs does not lead to it. -EBUSY says that
  /// the program has put %gs to its own use.
  long Error;
};

/// Finds the process's mirror, or makes it, and points the calling thread's %gs
/// at it.
ObtainedMirror obtainMirror(const MirrorRequest &Request);

/// The calling thread's base, as the kernel tells it.
uintptr_t askForBase();

/// How deep the calls that handle the origin go: those of this file, and those
/// that map slots.
constexpr size_t ObtainDepth = 4096, MappingDepth = 2048;

/// Wipes what finished calls left of the origin in the registers and in \p Size
/// bytes of stack.
void forgetOrigin(size_t Size);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_OBTAIN_H
