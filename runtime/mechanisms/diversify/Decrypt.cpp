//===- Decrypt.cpp - Return addresses for those who need them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/diversify/Decrypt.h"
#include "abi/ReturnKeys.h"
#include "mechanisms/xom/Interface.h"

using namespace backstop;

uintptr_t diversify::decrypt(uintptr_t Address, uintptr_t From, intptr_t Step) {
  if (!isEncrypted(Address))
    return Address;
  bool WasOpen = __backstop_xom_set_access_v1(true);
  uint64_t Key = findKey(From, /*End=*/0, Step);
  __backstop_xom_set_access_v1(WasOpen);
  return Address ^ Key;
}

/// For __builtin_return_address(0).
extern "C" uintptr_t __backstop_diversify_decrypt(uintptr_t Address) {
  return diversify::decrypt(Address, uintptr_t(__builtin_return_address(0)),
                            /*Step=*/-1);
}
