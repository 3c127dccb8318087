//===- Start.cpp - Start-up of a module -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the options.
//
//===----------------------------------------------------------------------===//

#include "common/Options.h"
#include "xom/Interface.h"

void __backstop_xom_start_module_v1(const backstop::xom::Region &, unsigned,
                                    backstop::xom::Response, char **Envp) {
  backstop::initCommon(Envp);
}

bool __backstop_xom_set_access_v1(bool) { return false; }
