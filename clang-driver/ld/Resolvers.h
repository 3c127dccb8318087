//===- Resolvers.h - Calls of an executable that come early -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The loader relocates libraries before the executable, and runs their ifunc
// resolvers as it does. No code of the executable's runtime can come before
// that. So a resolver must not reach a function that uses the shadow stack
// without testing for one, as code does that was compiled without -fPIC.
//
// This follows direct calls, through the libraries that the link names and
// those that they need. A call through a pointer is taken to reach each of the
// executable's functions whose address the resolver loads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_RESOLVERS_H
#define BACKSTOP_DRIVER_LD_RESOLVERS_H

#include "Image.h"
#include "Link.h"

namespace backstop::ld {

class ResolverCheck {
public:
  explicit ResolverCheck(Link &L);

  /// Whether any library has a resolver.
  bool isNeeded() const;

  /// Fails if one can reach such a function in the executable at \p Path.
  /// It only warns of a resolver that is bound lazily.
  llvm::Error run(llvm::StringRef Path) const;

private:
  std::vector<Image> Libraries;
};

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_RESOLVERS_H
