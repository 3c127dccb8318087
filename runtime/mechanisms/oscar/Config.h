//===- Config.h - Oscar's settings ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_CONFIG_H
#define BACKSTOP_MECHANISMS_OSCAR_CONFIG_H

#include "core/Sealed.h"

namespace backstop::oscar {

/// Says what the lifetime of a new object is guessed from.
enum class Predictor : uint8_t { None, Size, Site };

constexpr unsigned MaxSubheaps = 64;

/// Holds the run-time options, checked and in the form in which they are used.
struct Config {
  bool IsReady;
  /// Each small object has a mapping of its own, as in the paper.
  bool UsesRemap;
  /// Without aliases, each object has private pages.
  bool CanAlias;
  bool StopsAtLimit;
  Predictor Predicts;
  /// This many small objects share a virtual page, or more if AdaptsWidth is
  /// set.
  unsigned Width;
  bool AdaptsWidth;
  /// A subheap collects this many freed pages before it revokes them.
  unsigned Batch;
  unsigned History, SubheapCount;
  /// Limits the arena's size, unless it is zero.
  size_t ArenaSize;
  /// Points into a page that fork wipes, so it reads as false in a child until
  /// the child has a heap of its own.
  bool *OwnsHeap;
  /// Where fork cannot wipe a page, this is one that a child lacks until then.
  uintptr_t Witness;
};

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Sealed<Config> Parameters __attribute__((visibility("hidden")));

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_CONFIG_H
