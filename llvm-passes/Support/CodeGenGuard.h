//===- CodeGenGuard.h - Refuse code generation without the plugin ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Bitcode only carries a request. A linker or llc that has not loaded the
// plugin would ignore it and produce unprotected code in silence, so the
// bitcode also holds a function that is an error to compile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_CODEGENGUARD_H
#define BACKSTOP_SUPPORT_CODEGENGUARD_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop {

void addCodeGenGuard(llvm::Module &M);

/// Call this before instruction selection. It returns whether \p M changed.
bool removeCodeGenGuard(llvm::Module &M);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_CODEGENGUARD_H
