//===- Verifier.h - Prove that each instruction has its stack -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_VERIFIER_H
#define BACKSTOP_SPLITSTACK_VERIFIER_H

#include "X86/ISA.h"
#include "llvm/Support/Error.h"

namespace backstop::splitstack {

/// Follows the toggles through the finished function, and knows nothing of how
/// they were chosen. The pass `backstop-splitstack-verify` does this alone.
llvm::Error verify(const x86::ISA &X86, const llvm::MachineFunction &MF);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_VERIFIER_H
