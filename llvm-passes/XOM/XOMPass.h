//===- XOMPass.h - Execute-only code --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine pass behind -fsanitize=xom. It has range checks keep
// reads out of the module's code, and says what became of each function.
// Protection keys need no instructions; the runtime applies them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_XOMPASS_H
#define BACKSTOP_XOM_XOMPASS_H

namespace backstop::xom {

/// Runs after frame lowering, so that it sees every reload of a spilled value.
extern char &MachinePassID;

} // namespace backstop::xom

#endif // BACKSTOP_XOM_XOMPASS_H
