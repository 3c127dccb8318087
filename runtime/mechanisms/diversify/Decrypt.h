//===- Decrypt.h - Read a key and apply it --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_DIVERSIFY_DECRYPT_H
#define BACKSTOP_MECHANISMS_DIVERSIFY_DECRYPT_H

#include <stdint.h>

namespace backstop::diversify {

/// Decrypts \p Address, unless it is plain, with the first key that lies in the
/// direction \p Step from the code at \p From.
uintptr_t decrypt(uintptr_t Address, uintptr_t From, intptr_t Step);

} // namespace backstop::diversify

#endif // BACKSTOP_MECHANISMS_DIVERSIFY_DECRYPT_H
