//===- CalleeOrder.h - Compile self-contained callees first ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code is generated one function at a time, in module order, so a machine pass
// knows only about the callees that came earlier. This moves the callees that
// are worth knowing about ahead of their callers. It is a heuristic: no order
// makes a pass unsound.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_CALLEEORDER_H
#define BACKSTOP_SUPPORT_CALLEEORDER_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop {

/// Moves each local function that calls only other such functions to just
/// before its first caller. All other functions keep their order.
void orderCalleesFirst(llvm::Module &M);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_CALLEEORDER_H
