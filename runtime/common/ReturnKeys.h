//===- ReturnKeys.h - The keys of encrypted return addresses --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function that encrypts its return address starts with
//
//     movabs $KEY, %r11
//     xor    %r11, %ds:(%rsp)
//
// and does the same, with any register and no prefix, before each exit. A key
// has its top bit set, which no address has. Reading one needs the right to
// read code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_COMMON_RETURNKEYS_H
#define BACKSTOP_COMMON_RETURNKEYS_H

#include "common/Base.h"

namespace backstop {

constexpr uint8_t EntryXor[] = {0x3e, 0x4c, 0x31, 0x1c, 0x24};

constexpr bool isEncrypted(uintptr_t ReturnAddress) {
  return intptr_t(ReturnAddress) < 0;
}

inline bool isEntryXor(const uint8_t *Code) {
  for (uint8_t Byte : EntryXor)
    if (*Code++ != Byte)
      return false;
  return true;
}

/// The first key after \p From, going by \p Step and stopping at \p End, or
/// zero.
inline uint64_t findKey(uintptr_t From, uintptr_t End, intptr_t Step) {
  uint64_t Key = 0;
  for (auto *Code = reinterpret_cast<const uint8_t *>(From);
       uintptr_t(Code) != End && !Key; Code += Step)
    if (isEntryXor(Code))
      __builtin_memcpy(&Key, Code - sizeof(Key), sizeof(Key));
  return Key;
}

} // namespace backstop

#endif // BACKSTOP_COMMON_RETURNKEYS_H
