//===- StaticExecutable.cpp - Fill the holes ahead of the heap ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static PIE lies among the kernel's other mappings, so the next one may
// well go in a hole around its code.
//
//===----------------------------------------------------------------------===//

#include "common/EarlyClaim.h"
#include "xom/Module.h"

void backstop::claimAddresses(char **Envp) { xom::fillHoles(Envp); }
