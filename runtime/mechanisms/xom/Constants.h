//===- Constants.h - Constants among the instructions -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Hand-written assembly, such as OpenSSL's, keeps tables in .text and reads
// them at full speed. A key works on whole pages, so their pages have to lose
// it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_CONSTANTS_H
#define BACKSTOP_MECHANISMS_XOM_CONSTANTS_H

#include "mechanisms/xom/Image.h"

namespace backstop::xom {

/// If the instruction at \p Pc is reading a constant of its own \p Module at
/// \p Address, takes the key off that constant's pages and returns true.
bool revealConstant(const Image &Module, uintptr_t Address, uintptr_t Pc);

/// Takes the key off all the constants that can be found in \p Module without
/// waiting for a read. See LostFaults.h.
void revealAllConstants(const Image &Module);

/// What a dynamic section would have for \p Tag about the start files. Only a
/// static executable defines this.
__attribute__((weak, visibility("hidden"))) uintptr_t
staticValue(Elf64_Sxword Tag);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_CONSTANTS_H
