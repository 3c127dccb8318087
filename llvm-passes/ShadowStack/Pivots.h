//===- Pivots.h - Tell unwinding from a moved stack pointer ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A longjmp or an exception leaves entries on the traditional shadow stack, and
// so does a pivot to an older frame. Most functions move rsp only by constants,
// so they cannot pivot, and may drop those entries when they return. The others
// drop them when a call comes back, where rsp is still right. Their own
// entries are marked, and skipping one of those is a pivot.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_PIVOTS_H
#define BACKSTOP_SHADOWSTACK_PIVOTS_H

#include "X86/ISA.h"

namespace backstop::shadowstack {

/// Whether \p MF sets rsp from something that a bug can overwrite: the frame
/// pointer, a saved copy, a size, or an operand of inline assembly.
bool canPivot(const x86::ISA &X86, const llvm::MachineFunction &MF);

/// Adds the calls to the runtime that such a function needs around its own.
/// They rely on a save at the entry. Returns whether there are any.
bool guardAgainstPivots(const x86::ISA &X86, llvm::MachineFunction &MF);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_PIVOTS_H
