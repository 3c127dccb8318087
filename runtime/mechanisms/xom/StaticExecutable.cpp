//===- StaticExecutable.cpp - What only a static executable needs ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static PIE lies among the kernel's other mappings, so the next one may well
// go in a hole around its code. The holes are filled ahead of the heap.
//
//===----------------------------------------------------------------------===//

#include "core/EarlyClaim.h"
#include "mechanisms/xom/Module.h"
#include "os/glibc/Signals.h"

void backstop::claimAddresses(char **Envp) { xom::fillHoles(Envp); }

void backstop::xom::findMaskSuccessors() {
  __backstop_xom_set_mask_successors_v1(libc::StaticSigprocmask,
                                        libc::StaticPthreadSigmask);
}
