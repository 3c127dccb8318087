//===- Sharing.h - One check for two regions ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where two regions both lie below the data, a comparison with the higher bound
// guards them both. Mechanisms agree on that through function attributes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_SHARING_H
#define BACKSTOP_RANGECHECKS_SHARING_H

#include "RangeChecks/RangeChecks.h"

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::ranges {

/// Asks for the one-sided checks of \p F, if it gets any, to keep reads and
/// writes out of \p Movable too. Its bound must not lie below theirs.
void offerRegion(llvm::Function &F, const Region &Movable);

/// Widens \p Own by the region on offer, if there is one and it fits.
void acceptOffer(llvm::Function &F, Region &Own);

/// Whether an offer was made, and then accepted.
bool wasOfferAccepted(const llvm::Function &F);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_SHARING_H
