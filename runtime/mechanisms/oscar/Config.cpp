//===- Config.cpp - Oscar's settings --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Config.h"

namespace backstop::oscar {

BACKSTOP_SEALED_AT_START_UP Sealed<Config> Parameters;

} // namespace backstop::oscar
