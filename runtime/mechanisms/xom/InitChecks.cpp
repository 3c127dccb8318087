//===- InitChecks.cpp - Constructors of objects with range checks ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented objects list one of these in .init_array. Linking this member
// also adds the start-up steps that an executable with checks needs.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "mechanisms/xom/Module.h"
#include "services/checks/Order.h"

using namespace backstop;
using namespace backstop::xom;

/// Puts libraries above the code, where checks are fast.
BACKSTOP_START_UP_STEP(Restart, orderLibraries) {
  restoreOrder(uintptr_t(__backstop_xom_start), Argv, Envp);
}

/// Fills the holes around the code before anything can map memory there.
BACKSTOP_START_UP_STEP(ReserveAddresses, fillHoles) {
  startModule(NeedsChecks, Response::Recover, Envp);
}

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
