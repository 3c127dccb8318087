//===- Sharing.cpp - One check for two regions ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/Sharing.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace backstop;

static constexpr StringLiteral BoundAttr = "backstop-offered-bound";
static constexpr StringLiteral SlowPathAttr = "backstop-offered-slow-path";
static constexpr StringLiteral AcceptedAttr = "backstop-offer-accepted";

void ranges::offerRegion(Function &F, const Region &Movable) {
  // The shared slow path cannot tell a read from a write.
  if (Movable.isTwoSided() || !Movable.GuardsReads)
    return;
  F.addFnAttr(BoundAttr, Movable.Bound);
  F.addFnAttr(SlowPathAttr, Movable.SlowPath);
}

void ranges::acceptOffer(Function &F, Region &Own) {
  if (Own.isTwoSided() || !F.hasFnAttribute(BoundAttr))
    return;
  // An attribute's string ends in a null, and lives as long as the context.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  Own.Bound = F.getFnAttribute(BoundAttr).getValueAsString().data();
  Own.OtherSlowPath = F.getFnAttribute(SlowPathAttr).getValueAsString();
  Own.IsMovable = Own.GuardsReads = Own.GuardsWrites = true;
  F.addFnAttr(AcceptedAttr);
}

bool ranges::wasOfferAccepted(const Function &F) {
  return F.hasFnAttribute(AcceptedAttr);
}
