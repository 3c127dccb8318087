//===- DiversifyPass.h - Diversification's machine passes -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_DIVERSIFYPASS_H
#define BACKSTOP_DIVERSIFY_DIVERSIFYPASS_H

namespace backstop::diversify {

/// Runs before register allocation. It keeps the addresses of labels out of
/// long-lived registers, and makes room in the frame for a decoy.
extern char &EarlyPassID;

/// Orders the function and its blocks. The other mechanisms take the result as
/// they would any layout.
extern char &LayoutPassID;

/// Once LLVM has repaired the unwind tables: adds the blocks that never run,
/// and hides the return addresses.
extern char &FinishPassID;

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_DIVERSIFYPASS_H
