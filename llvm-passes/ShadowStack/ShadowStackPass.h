//===- ShadowStackPass.h - The parallel shadow stack ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps a trusted copy of each function's return address, and compares it with
// the one on the stack before every return and tail call.
//
// The pass runs after frame lowering and block placement, when every exit and
// every store is final. It does not cover indirect calls, longjmp buffers or
// the unwinder: see docs/reference/threat-model.md.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_SHADOWSTACKPASS_H
#define BACKSTOP_SHADOWSTACK_SHADOWSTACKPASS_H

namespace backstop::shadowstack {

extern char &MachinePassID;

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_SHADOWSTACKPASS_H
