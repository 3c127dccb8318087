//===- Handler.cpp - The slow path of freestanding code -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Alone in its archive member, so that a program's own definition replaces it.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;

extern "C" void __backstop_xom_handler(const void *Address) {
  Checker{xom::checkCode, Response::Abort, __builtin_frame_address(0)}.check(
      Address);
}
