//===- Decoys.h - A decoy beside each return address ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A caller passes the address of a tripwire in r11, or in a kernel in rax. The
// callee begins its frame with that and the real address, in an order that only
// its code knows, and any padding that keeps the stack aligned:
//
//     arguments | real  | decoy | padding | the usual frame
//     arguments | decoy | real  | padding | the usual frame
//
// The rest of the function takes the last word of that for its return address.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_DECOYS_H
#define BACKSTOP_DIVERSIFY_DECOYS_H

#include "X86/ISA.h"
#include "llvm/Support/Error.h"

namespace backstop::diversify {

/// Whether \p MF keeps its real return address below the decoy.
bool isRealBelow(const llvm::MachineFunction &MF);

/// Tells \p MF where its arguments will be. Runs before its frame is laid out.
void makeRoomForDecoy(llvm::MachineFunction &MF);

/// Adds the code that stores the decoy beside \p MF's return address, and
/// removes it again. This must run once the unwind rules are final.
llvm::Error keepDecoy(const x86::ISA &X86, llvm::MachineFunction &MF);

/// Gives each call a tripwire of its own, somewhere in the function.
void passDecoys(const x86::ISA &X86, llvm::MachineFunction &MF);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_DECOYS_H
