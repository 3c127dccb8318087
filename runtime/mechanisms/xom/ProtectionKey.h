//===- ProtectionKey.h - The protection key that hides code -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One protection key serves every module. Threads and signal handlers start
// with it closed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_PROTECTIONKEY_H
#define BACKSTOP_MECHANISMS_XOM_PROTECTIONKEY_H

#include "mechanisms/xom/Image.h"
#include "mechanisms/xom/XOMExports.h"

namespace backstop::xom {

/// Returns the key's number, which is zero until some code has been hidden.
int codeKey();

/// Whether the key exists and keeps the calling thread from reading.
bool isKeyClosed();

/// Hides the code of a protected module. Returns the cause of a failure, or
/// null.
const char *protectModule(const Region &Where, unsigned Needs, Response OnRead);

/// Gives the key to whole pages of code. Returns the cause of a failure, or
/// null.
const char *hideCode(Span Pages);

/// Whether this runtime answers for a fault by key at \p Address. The program's
/// own PROT_EXEC mappings have the same key.
bool isHiddenCode(uintptr_t Address);

/// The response of the module that holds \p Address. For an unprotected one it
/// is the strictest in the process.
Response responseAt(uintptr_t Address);

/// Whether a module with \p Needs has range checks to guard pages that lose the
/// key, and has constants that can be recognised.
inline bool mayRevealConstants(unsigned Needs) {
  return !(Needs & (NeedsKeys | LacksUnwindInfo));
}

/// Returns the ELF header of the module at \p Address if mayRevealConstants()
/// holds for that module, and otherwise zero.
uintptr_t headerIfConstantsAllowed(uintptr_t Address);

/// Calls \p Visit with the ELF header of each loaded module of that kind.
void forEachModuleWithConstants(void (*Visit)(uintptr_t Header));

/// What the checks of the module at \p Address guard, or an empty span.
Span codeAround(uintptr_t Address);

/// Lets the calling thread read code while it lives.
class OpenKey {
public:
  OpenKey() : WasOpen(__backstop_xom_set_access_v1(true)) {}
  ~OpenKey() { __backstop_xom_set_access_v1(WasOpen); }
  OpenKey(const OpenKey &) = delete;
  OpenKey &operator=(const OpenKey &) = delete;

private:
  bool WasOpen;
};

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_PROTECTIONKEY_H
