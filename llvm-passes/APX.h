//===- APX.h - Keep Intel's APX out of protected code ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mechanisms and the verifier know neither the registers nor the
// instructions of APX. It has no intrinsics, and any program means the same
// without it. So where it only comes with the processor that -march or a target
// attribute names, this pass turns it off. A function that asks for it by name
// is an error, unless it has opted out of all instrumentation.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_APX_H
#define BACKSTOP_APX_H

namespace llvm {
class ModulePass;
class TargetMachine;
} // namespace llvm

namespace backstop {

/// Runs once the last function has been added to the module.
llvm::ModulePass *createDisableAPXPass(const llvm::TargetMachine &Target);

} // namespace backstop

#endif // BACKSTOP_APX_H
