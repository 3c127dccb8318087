//===- CacheKey.h - Making hidden inputs visible to caches ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A compiler cache learns what a compile reads from the line markers of a
// run with -E. ccache 4.7, Debian 12's, knows nothing else of ignore lists and
// configuration files, so after an entry was removed from a list it would hand
// back the object in which that function is still unprotected.
//
// So -E prints a marker for each such file. Its name makes the cache watch the
// file, and its line number, a hash of the text, changes the cache's key.
//
// A compile that draws its own seed must never be answered from a cache. Under
// ccache it gets a marker with a random line number. That names a file that
// does not exist, which keeps ccache from skipping -E the next time.
//
// In its depend mode ccache runs no -E, and reads the dependency file instead.
// So that lists the same files, with Uncached.txt in place of the seed's.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_CACHEKEY_H
#define BACKSTOP_DRIVER_CACHEKEY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Option/ArgList.h"
#include <string>
#include <vector>

namespace backstop {

/// Whether ccache has started this process.
bool isRunByCcache();

/// Whether ccache has started a compile that writes a dependency file.
bool writesDependenciesForCcache(const llvm::opt::InputArgList &Args);

struct LineMarker {
  std::string File;
  uint64_t Hash;
};

/// The marker for the file \p Name, whose text can be read at \p Path.
LineMarker markerForFile(llvm::StringRef Name, llvm::StringRef Path);

/// The cc1 arguments that print \p Markers. \p Header is the installed
/// LineMarkers.inc.
std::vector<std::string> lineMarkerArgs(llvm::ArrayRef<LineMarker> Markers,
                                        llvm::StringRef Header);

} // namespace backstop

#endif // BACKSTOP_DRIVER_CACHEKEY_H
