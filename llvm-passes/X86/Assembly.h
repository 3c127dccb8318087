//===- Assembly.h - Calls in inline assembly ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_ASSEMBLY_H
#define BACKSTOP_X86_ASSEMBLY_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class MachineFunction;
} // namespace llvm

namespace backstop::x86 {

/// Whether the assembly \p Text has a call instruction.
bool assemblyCalls(llvm::StringRef Text);

/// Whether the assembly \p Text does nothing with its memory operand number
/// \p Operand but to give the cache a hint.
bool assemblyOnlyPrefetches(llvm::StringRef Text, unsigned Operand);

/// Whether the assembly \p Text may put registers in memory and take them back,
/// by itself or by running other code.
bool assemblySavesRegisters(llvm::StringRef Text);

/// Whether the assembly \p Text puts %gs: before its operand number \p Operand.
bool assemblyAddsGSBase(llvm::StringRef Text, unsigned Operand);

/// Whether the assembly \p Text spells out an access whose base is the register
/// operand number \p Operand.
bool assemblyDereferences(llvm::StringRef Text, unsigned Operand);

/// Whether the operand number \p Operand is in the place of a destination in
/// the assembly \p Text.
bool assemblyTargets(llvm::StringRef Text, unsigned Operand);

/// Whether assembly in \p MF spells out a memory reference of its own.
bool addressesMemoryByHand(const llvm::MachineFunction &MF);

/// Gives \p F a frame wherever its inline assembly makes a call.
void frameCallsInAssembly(llvm::Function &F);

} // namespace backstop::x86

#endif // BACKSTOP_X86_ASSEMBLY_H
