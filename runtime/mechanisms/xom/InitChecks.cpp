//===- InitChecks.cpp - Constructors of objects with range checks ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented objects list one of these in .init_array. Linking this member
// also tells an executable's start-up that there are checks.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;
using namespace backstop::xom;

const bool backstop::xom::HasChecks = true;

#define DEFINE_CONSTRUCTORS(Name, OnRead)                                      \
  extern "C" void __backstop_xom_init_checks_##Name##_v1(int, char **,         \
                                                         char **Envp) {        \
    startModule(NeedsChecks, OnRead, Envp);                                    \
  }                                                                            \
  extern "C" void __backstop_xom_init_both_##Name##_v1(int, char **,           \
                                                       char **Envp) {          \
    startModule(NeedsChecks | WantsKeys, OnRead, Envp);                        \
  }
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CONSTRUCTORS)
