//===- Calls.h - Send each call to its callee or to the runtime -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_CALLS_H
#define BACKSTOP_SPLITSTACK_CALLS_H

#include "X86/ISA.h"
#include "llvm/Support/Error.h"

namespace backstop::splitstack {

/// Runs straight after instruction selection, so that isNativeCall() knows a
/// call that returns twice whatever becomes of its target.
extern char &MarkCallsPassID;

/// Whether \p MI has to be a plain call on the data stack: one that can return
/// again after its caller has made others, or one that the linker rewrites.
bool isNativeCall(const x86::ISA &X86, const llvm::MachineInstr &MI);

/// Whether r14 is not to be trusted after \p MI.
bool losesReturnStack(const x86::ISA &X86, const llvm::MachineInstr &MI);

/// Whether other code may run below \p MF's frame. Tail calls do not count.
bool mayCall(const x86::ISA &X86, const llvm::MachineFunction &MF);

/// Redirects each call and tail call that is not native, so that it runs on the
/// return stack. Each then has r14 as an operand. Whatever may spill a register
/// ahead of a call must be in place by now, or it would follow kcfi's check.
llvm::Error routeCalls(const x86::ISA &X86, llvm::MachineFunction &MF);

/// Whether routeCalls() has redirected \p MI.
bool isSplitCall(const x86::ISA &X86, const llvm::MachineInstr &MI);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_CALLS_H
