//===- VersionScript.h - Keep the runtime exported --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An executable exports the runtime, so that its libraries share it, and its
// interposers and allocator, so that their calls reach them. A version script
// with `local: *` would hide these, and GNU ld lets no option or second script
// undo that. So the linker gets an amended copy of the user's script. The same
// goes for the VERSION command of a linker script.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_VERSIONSCRIPT_H
#define BACKSTOP_DRIVER_LD_VERSIONSCRIPT_H

#include "Link.h"

namespace backstop::ld {

/// Amends the last version script of \p L if a pattern in any of them matches
/// a name that the runtime's parts in this link export.
void amendVersionScript(Link &L);

/// Takes the added versions off the symbols of the finished executable. These
/// then answer to all of libc's versions, as they do without a script, and so
/// serve libraries that were built for an older libc. No script can say that.
llvm::Error removeAddedVersions(const Link &L);

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_VERSIONSCRIPT_H
