//===- Reserve.h - Room for the split stack -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The split stack takes r14, and a word of the return stack for each 16 bytes
// of the data stack. That is enough for an ordinary call. The few functions
// that need more words get a larger frame.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_RESERVE_H
#define BACKSTOP_SPLITSTACK_RESERVE_H

namespace backstop::splitstack {

/// Keeps r14 from the register allocator, by making it live everywhere.
extern char &PinPassID;

/// Releases r14 once registers are allocated, and pads the frames that need it,
/// so that a return stack never reaches the slots of a later frame.
extern char &ReleasePassID;

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_RESERVE_H
