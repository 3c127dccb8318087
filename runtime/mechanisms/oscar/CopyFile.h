//===- CopyFile.h - Copies that take no addresses ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A process that has reached a limit on its mappings has no room to copy a slab
// for a child. The copy is then written to a file in memory. The child has room
// to map that, because it inherits no slab. One file holds all such copies, and
// is open only during the fork. It is a last resort, since a sandbox may forbid
// it and the program may have no descriptor to spare.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_COPYFILE_H
#define BACKSTOP_MECHANISMS_OSCAR_COPYFILE_H

#include "base/Base.h"

namespace backstop::oscar {

/// Adds \p Size zeroed bytes to the file, and returns their offset or an error.
long growCopyFile(size_t Size);

/// Copies \p Size bytes at \p From into the file. Returns zero or an error.
long writeCopyFile(size_t Offset, uintptr_t From, size_t Size);

/// Maps part of the file at \p To. Returns \p To or an error.
long mapCopyFile(size_t Offset, size_t Size, uintptr_t To);

/// The child calls this once it has mapped its copies.
void leaveCopyFile();

/// Waits for that, if there is a file. A parent needs it before it closes the
/// file, if its child shares its descriptors.
void awaitChildOnCopyFile();

/// Closes the file, if there is one.
void closeCopyFile();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_COPYFILE_H
