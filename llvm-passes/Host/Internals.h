//===- Internals.h - What LLVM does not offer a plugin --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These functions reach LLVM's internals by name. Each stops the compiler if
// the name is gone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HOST_INTERNALS_H
#define BACKSTOP_HOST_INTERNALS_H

namespace llvm {
class AsmPrinter;
class MachineFunctionPass;
class Pass;
} // namespace llvm

namespace backstop::host {

/// Returns the printer that shares a pass manager with \p Sibling. Under
/// -stop-after there is none.
llvm::AsmPrinter *findAsmPrinter(llvm::MachineFunctionPass &Sibling);

/// Returns the immutable pass \p ID that \p User requires. Unlike
/// getAnalysis(), this works during doInitialization().
llvm::Pass &findImmutablePass(llvm::MachineFunctionPass &User, char &ID);

/// Has calls store their stack arguments instead of pushing them. LLVM has no
/// such setting for a function or a module, so this affects the whole process.
void storeArgumentsInsteadOfPushing();

} // namespace backstop::host

#endif // BACKSTOP_HOST_INTERNALS_H
