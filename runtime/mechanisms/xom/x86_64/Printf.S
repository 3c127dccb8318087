//===- Printf.S - Checks at calls of printf and its kin -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These entries lead to Arguments.cpp.
//
//===----------------------------------------------------------------------===//

#include "services/checks/x86_64/Printf.inc"

BACKSTOP_PRINTF_ENTRIES __backstop_xom
