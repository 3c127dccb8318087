//===- ReturnKeys.h - The keys of encrypted return addresses --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function that encrypts its return address starts with
//
//     cs movabs $KEY, %r11
//     xor    %r11, %ds:(%rsp)
//
// and does the same, with any register and no prefix on the xor, before each
// exit. A key has its top bit set, which no address has. Reading one needs the
// right to read code. In the file, the keys are zero.
//
// All that knows these bytes is here. The compiler includes this too.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_RETURNKEYS_H
#define BACKSTOP_ABI_RETURNKEYS_H

#include <stdint.h>

namespace backstop {

constexpr uint8_t EntryXor[] = {0x3e, 0x4c, 0x31, 0x1c, 0x24};

/// A place for a key is a movabs, which holds the key, and then an xor.
constexpr unsigned KeyOffset = 2, KeyLoadSize = KeyOffset + sizeof(uint64_t);
constexpr unsigned KeyPlaceSize = KeyLoadSize + sizeof(EntryXor);

/// The second bit is left to the shadow stack, which marks addresses with it.
constexpr uint64_t makeKey(uint64_t Random) {
  return Random >> 2 | uint64_t(1) << 63;
}

constexpr bool isEncrypted(uintptr_t ReturnAddress) {
  return intptr_t(ReturnAddress) < 0;
}

/// A debugger may have put this over an instruction's first byte.
constexpr uint8_t Breakpoint = 0xcc;

inline bool isEntryXor(const uint8_t *Code) {
  for (unsigned I = 1; I != sizeof(EntryXor); ++I)
    if (Code[I] != EntryXor[I])
      return false;
  return *Code == EntryXor[0] || *Code == Breakpoint;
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

namespace detail {
inline bool startsWith(const uint8_t *Code, uint8_t One, uint8_t Other) {
  return *Code == One || *Code == Other || *Code == Breakpoint;
}

/// No compiler would spend ten bytes on loading zero.
inline bool isEmptyLoad(const uint8_t *Code) {
  uint64_t Value;
  __builtin_memcpy(&Value, Code + KeyOffset, sizeof(Value));
  return !Value && startsWith(Code, 0x48, 0x49) && (Code[1] & 0xf8) == 0xb8;
}

/// Whether \p Code XORs the word at rsp with the register that \p Load sets.
inline bool isXor(const uint8_t *Code, const uint8_t *Load) {
  return startsWith(Code, 0x48, 0x4c) && Code[1] == 0x31 &&
         Code[2] == ((Load[1] & 7) << 3 | 4) && Code[3] == 0x24;
}
} // namespace detail

enum class KeyPlace { None, Entry, Exit };

/// Whether a place that has no key yet starts at \p Code, and which.
inline KeyPlace emptyPlaceAt(const uint8_t *Code) {
  using namespace detail;
  if (!isEmptyLoad(Code))
    return KeyPlace::None;
  const uint8_t *Next = Code + KeyLoadSize;
  if (startsWith(Next, EntryXor[0], EntryXor[0]) && isXor(Next + 1, Code))
    return KeyPlace::Entry;
  return isXor(Next, Code) ? KeyPlace::Exit : KeyPlace::None;
}

} // namespace backstop

#endif // BACKSTOP_ABI_RETURNKEYS_H
