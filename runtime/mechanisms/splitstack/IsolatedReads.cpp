//===- IsolatedReads.cpp - A module that checks its reads too -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Objects that check both reads and writes list one of these constructors in
// .init_array, and so link this member.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Isolation.h"

using namespace backstop;

const bool splitstack::IsolatesReads = true;

#define DEFINE_CONSTRUCTOR(Name, OnAccess)                                     \
  extern "C" void __backstop_splitstack_init_isolated_##Name##_v2(             \
      int, char **, char **Envp) {                                             \
    splitstack::startIsolated(OnAccess, Envp);                                 \
  }
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CONSTRUCTOR)
