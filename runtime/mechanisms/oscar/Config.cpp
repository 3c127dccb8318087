//===- Config.cpp - Oscar's settings --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Config.h"

namespace backstop::oscar {

Sealed<Config> Parameters;

} // namespace backstop::oscar
