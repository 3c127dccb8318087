//===- Encryption.h - Encrypted return addresses --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function XORs its return address with its key on the way in and on the way
// out. The key is an immediate, since code that protection keys hide cannot be
// loaded from. It is zero in the file; the runtime finds the instructions by
// their bytes, and writes a key whose top bit is set.
// abi/ReturnKeys.h has those bytes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_ENCRYPTION_H
#define BACKSTOP_DIVERSIFY_ENCRYPTION_H

#include "X86/ISA.h"

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::diversify {

/// Lets \p F and the unwinder make sense of \p F's return address.
void prepareForEncryption(llvm::Function &F);

/// Lets \p F's calls to backtrace() and its kin read the keys.
void openKeysForBacktraces(llvm::Function &F);

void encryptReturnAddress(const x86::ISA &X86, llvm::MachineFunction &MF);

/// Overwrites the address that each return leaves below the stack pointer.
void wipeReturnSites(const x86::ISA &X86, llvm::MachineFunction &MF);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_ENCRYPTION_H
