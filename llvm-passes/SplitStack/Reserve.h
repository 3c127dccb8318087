//===- Reserve.h - Room for the split stack -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The slot of a data-stack address is half of it, so a frame of 64 bytes owns
// four words of the return stack. That is the most that one needs: two when it
// is entered from unprotected code, and two when it calls such code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_RESERVE_H
#define BACKSTOP_SPLITSTACK_RESERVE_H

#include <cstdint>

namespace backstop::splitstack {

/// Of a function that calls, with the word where its return address would be.
inline constexpr int64_t MinFrameSize = 64;

/// A local variable of this size could be another stack. The runtime knows it.
inline constexpr int64_t SmallestStack = 4096;

/// Keeps r14 from the register allocator, by making it live everywhere.
extern char &PinPassID;

/// Undoes that once registers are allocated, and pads the frames of functions
/// that call, so that a return stack never reaches the slots of a later frame.
extern char &ReleasePassID;

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_RESERVE_H
