//===- Words.h - The words of a return stack --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_WORDS_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_WORDS_H

#include "abi/SplitStack.h"
#include "base/Base.h"

namespace backstop::splitstack {

/// A return stack's words are not aligned.
using Unaligned __attribute__((aligned(1), may_alias)) = uintptr_t;

inline uintptr_t loadWord(uintptr_t Address) {
  return *reinterpret_cast<const volatile Unaligned *>(Address);
}

inline void storeWord(uintptr_t Address, uintptr_t Value) {
  *reinterpret_cast<volatile Unaligned *>(Address) = Value;
}

constexpr unsigned TagShift = 64 - BACKSTOP_TAG_BITS;

constexpr uintptr_t withoutTag(uintptr_t Parked) {
  return Parked & ((uintptr_t(1) << TagShift) - 1);
}

/// The second word of an entry, as abi/SplitStack.h shows it.
constexpr uintptr_t Unlinked = 0, Linked = 1;

/// \p Address is the place of an entry's return address, and the entry is
/// linked. Gives the top of the caller's return stack.
inline uintptr_t followLink(uintptr_t Address) {
  return withoutTag(
      loadWord(Address + sizeof(uintptr_t) / 2 + BACKSTOP_PARKED));
}

/// \p Top is a parked pointer. Gives the place of the address in the protected
/// function that has called out.
inline uintptr_t skipPadding(uintptr_t Top) {
  return loadWord(Top + sizeof(uintptr_t)) == BACKSTOP_PADDING_MARK
             ? Top + 2 * sizeof(uintptr_t)
             : Top;
}

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_WORDS_H
