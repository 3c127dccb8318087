//===- CacheKey.h - Making ignore lists visible to caches -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A compiler cache learns what a compile reads from the line markers of a
// run with -E. ccache 4.7, Debian 12's, knows nothing else of
// -fsanitize-ignorelist=, so after an entry was removed from a list it would
// hand back the object in which that function is still unprotected.
//
// So -E prints a marker for each list. Its file name makes the cache watch the
// list, and its line number, a hash of the list, changes the cache's key.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_CACHEKEY_H
#define BACKSTOP_DRIVER_CACHEKEY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace backstop {

/// The cc1 arguments that print the markers. \p Header is the installed
/// IgnoreListMarkers.inc.
std::vector<std::string> lineMarkerArgs(llvm::ArrayRef<std::string> Lists,
                                        llvm::StringRef Header);

} // namespace backstop

#endif // BACKSTOP_DRIVER_CACHEKEY_H
