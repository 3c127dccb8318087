//===- IgnoreLists.h - Making ignore lists ready for the plugin -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The plugin reads a list once for each mechanism and each source file, and
// says nothing of lines that can match nothing. The driver sees to both.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_IGNORELISTS_H
#define BACKSTOP_DRIVER_IGNORELISTS_H

#include "Request.h"
#include "Warnings.h"

namespace backstop {

/// Makes the plugin and Clang read \p Text in place of \p List, which is one of
/// \p R's.
llvm::Error replaceIgnoreList(Request &R, IgnoreListFile &List,
                              llvm::StringRef Text);

/// Copies the lists that can be read only once, and warns of likely mistakes.
/// Fails if a list is unreadable or malformed.
llvm::Error prepareIgnoreLists(Request &R, const Warnings &Warn);

} // namespace backstop

#endif // BACKSTOP_DRIVER_IGNORELISTS_H
