//===- DebugValues.h - Tell debuggers that the frame is at r14 ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_DEBUGVALUES_H
#define BACKSTOP_SPLITSTACK_DEBUGVALUES_H

namespace backstop::splitstack {

/// Runs once LLVM has worked out where the variables are, in terms of rsp.
extern char &DebugValuesPassID;

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_DEBUGVALUES_H
