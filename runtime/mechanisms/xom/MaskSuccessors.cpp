//===- MaskSuccessors.cpp - What a dynamic executable's interposers hide --===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The look-up is done ahead of time, because dlsym is not safe in a handler.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "mechanisms/xom/Module.h"

#include <dlfcn.h>

using backstop::xom::MaskFunction;

BACKSTOP_START_UP_STEP(FindSuccessors, findMaskSuccessors) {
  __backstop_xom_set_mask_successors_v1(
      reinterpret_cast<MaskFunction *>(dlsym(RTLD_NEXT, "sigprocmask")),
      reinterpret_cast<MaskFunction *>(dlsym(RTLD_NEXT, "pthread_sigmask")));
}
