//===- Runtime.h - References to the runtime ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each module has its own hidden copy of what instrumented code calls.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_RUNTIME_H
#define BACKSTOP_SUPPORT_RUNTIME_H

#include "llvm/IR/DerivedTypes.h"

namespace llvm {
class IRBuilderBase;
class Module;
} // namespace llvm

namespace backstop {

/// Declares a function of the runtime, of which each module has a hidden copy.
llvm::FunctionCallee declareRuntimeFunction(llvm::Module &M,
                                            const llvm::Twine &Symbol,
                                            llvm::FunctionType *Type);

/// Has the runtime start before \p M's other constructors. The reference also
/// makes a link without the runtime fail, instead of yielding a program that
/// is not protected.
void addRuntimeConstructor(llvm::Module &M, llvm::StringRef Symbol,
                           int Priority = 1);

/// Emits the calls that let a thread read code that a protection key hides.
class CodeKey {
public:
  explicit CodeKey(llvm::Module &M);

  /// Returns the key's old state, which close() restores.
  llvm::Value *open(llvm::IRBuilderBase &Builder) const;
  void close(llvm::IRBuilderBase &Builder, llvm::Value *OldState) const;

private:
  llvm::FunctionCallee Open, Close;
};

} // namespace backstop

#endif // BACKSTOP_SUPPORT_RUNTIME_H
