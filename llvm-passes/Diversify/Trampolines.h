//===- Trampolines.h - Pointers that do not point into the code -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The symbol of a function f goes to a trampoline, which jumps to f.body. So
// every pointer to f is the trampoline's address, whichever file, module or
// compiler takes it, and pointers compare as they did. Direct calls go
// there too, which is what tracers and debuggers expect of the symbol.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_TRAMPOLINES_H
#define BACKSTOP_DIVERSIFY_TRAMPOLINES_H

#include "X86/ISA.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace backstop::diversify {

/// Why pointers to \p F have to point to its code, or an empty string.
llvm::StringRef reasonNotToHide(const llvm::Function &F);

void createTrampolines(llvm::Module &M);

bool isTrampoline(const llvm::Function &F);

/// Whether any pointer leads to \p F itself.
bool isPointedTo(const llvm::Function &F);

/// Gives the trampoline \p MF its jump.
void fillTrampoline(const x86::ISA &X86, llvm::MachineFunction &MF);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_TRAMPOLINES_H
