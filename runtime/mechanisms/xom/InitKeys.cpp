//===- InitKeys.cpp - Constructors of objects that rely on keys alone -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented objects list one of these in .init_array.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;
using namespace backstop::xom;

#define DEFINE_CONSTRUCTOR(Name, OnRead)                                       \
  extern "C" void __backstop_xom_init_pkeys_##Name##_v1(int, char **,          \
                                                        char **Envp) {         \
    startModule(WantsKeys | NeedsKeys, OnRead, Envp);                          \
  }
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CONSTRUCTOR)
