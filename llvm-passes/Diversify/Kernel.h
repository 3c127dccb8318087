//===- Kernel.h - Hidden return addresses in a kernel -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel has no runtime to find keys or to decrypt, and no unwind tables of
// the compiler's. So a key is a short immediate, which passes through no
// register, and a table tells the kernel what each function does with its
// return address. abi/Kernel.h has the details.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_KERNEL_H
#define BACKSTOP_DIVERSIFY_KERNEL_H

#include "X86/ISA.h"

namespace llvm {
class AsmPrinter;
class Function;
} // namespace llvm

namespace backstop::diversify {

/// Makes __builtin_return_address right in \p F. For an outer frame it gives
/// null, as it may when that frame's address is not to be had.
void recoverKernelReturnAddresses(llvm::Function &F);

void encryptKernelReturnAddress(const x86::ISA &X86, llvm::MachineFunction &MF);

/// Has \p Printer write an entry for each function that needs one.
void listKernelReturns(llvm::AsmPrinter &Printer);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_KERNEL_H
