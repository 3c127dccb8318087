//===- SplitStackPass.h - The split stack ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes finished machine code for one stack, and makes it use two. It runs
// after the range checks of other mechanisms, whose pushes and calls it also
// rewrites. docs/internals/splitstack.md shows the result.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_SPLITSTACKPASS_H
#define BACKSTOP_SPLITSTACK_SPLITSTACKPASS_H

namespace backstop::splitstack {

extern char &MachinePassID;

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_SPLITSTACKPASS_H
