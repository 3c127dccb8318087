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

#include "core/StartUp.h"
#include "mechanisms/xom/Module.h"
#include "os/glibc/Signals.h"

using namespace backstop;

BACKSTOP_START_UP_STEP(BeforeFirstAllocation, fillHolesEarly) {
  runStage(Stage::ReleaseAddresses, Argv, Envp);
  runStage(Stage::ReserveAddresses, Argv, Envp);
}

BACKSTOP_START_UP_STEP(FindSuccessors, findMaskSuccessors) {
  __backstop_xom_set_mask_successors_v1(libc::StaticSigprocmask,
                                        libc::StaticPthreadSigmask);
}
