//===- Frame.h - Address the frame through r14 ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// r14 stands for the rsp of the original code, plus a bias. The bias is 8 at
// entry and exit, where no return address has been pushed, and 0 at a call or a
// toggle. Pushes, pops and constant adjustments only change it, so a prologue
// becomes some stores and one lea.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_FRAME_H
#define BACKSTOP_SPLITSTACK_FRAME_H

#include "SplitStack/Toggles.h"
#include "SplitStack/UnwindTable.h"

namespace backstop::splitstack {

/// Rewrites whatever uses the data stack while rsp is on the return stack, and
/// the unwind table with it.
void moveFrameToR14(const x86::ISA &X86, llvm::MachineFunction &MF,
                    const Toggles &Placed, Anchor Kind, UnwindTable &Table);

/// Makes sure that a function that calls writes to its part of the data stack,
/// as a call would have, so that an overflow meets the guard page.
void touchFrame(const x86::ISA &X86, llvm::MachineFunction &MF);

/// By how much r14 exceeds the data stack pointer in \p MF's body.
int64_t biasOfBody(const llvm::MachineFunction &MF);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_FRAME_H
