//===- CodeAccess.h - Reading execute-only code -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Some mechanisms have to read code, which another may have made execute-only.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_CODEACCESS_H
#define BACKSTOP_CORE_CODEACCESS_H

#include "base/Base.h"

/// Calls hook::SetCodeAccess. Returns false if no code is execute-only.
BACKSTOP_EXPORT bool __backstop_set_code_access_v1(bool Allowed);

namespace backstop {

/// Lets the calling thread read code for as long as this object lives.
class CodeAccess {
public:
  CodeAccess() : WasAllowed(__backstop_set_code_access_v1(true)) {}
  ~CodeAccess() { __backstop_set_code_access_v1(WasAllowed); }
  CodeAccess(const CodeAccess &) = delete;
  CodeAccess &operator=(const CodeAccess &) = delete;

private:
  bool WasAllowed;
};

} // namespace backstop

#endif // BACKSTOP_CORE_CODEACCESS_H
