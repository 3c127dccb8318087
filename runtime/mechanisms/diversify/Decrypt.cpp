//===- Decrypt.cpp - Return addresses for those who need them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/diversify/Decrypt.h"
#include "abi/ReturnKeys.h"
#include "core/CodeAccess.h"

using namespace backstop;

uintptr_t diversify::decrypt(uintptr_t Address, uintptr_t From, intptr_t Step) {
  if (!isEncrypted(Address))
    return Address;
  CodeAccess Access;
  return Address ^ findKey(From, /*End=*/0, Step);
}

/// Compiled code calls this to evaluate __builtin_return_address(0).
extern "C" uintptr_t __backstop_diversify_decrypt(uintptr_t Address) {
  return diversify::decrypt(Address, uintptr_t(__builtin_return_address(0)),
                            /*Step=*/-1);
}
