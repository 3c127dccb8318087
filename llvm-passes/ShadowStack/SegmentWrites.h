//===- SegmentWrites.h - Code that takes %gs for itself ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parallel layout needs the %gs base. After a program has changed it, the
// next protected call would crash or write to the wrong place, with no message.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_SEGMENTWRITES_H
#define BACKSTOP_SHADOWSTACK_SEGMENTWRITES_H

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::shadowstack {

/// If \p F may set the base, has the runtime check it wherever \p F returns or
/// is known to call protected code. So a function that sets the base only
/// around a call to other code is left to do so.
void checkBaseAfterWrites(llvm::Function &F);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_SEGMENTWRITES_H
