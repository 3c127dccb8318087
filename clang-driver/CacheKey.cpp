//===- CacheKey.cpp - Making hidden inputs visible to caches --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No flag of Clang's prints a line marker, so a fixed header does, from macros.
//
//===----------------------------------------------------------------------===//

#include "CacheKey.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <cstdlib>

using namespace backstop;
using namespace llvm;

// ccache sets this variable so that the compiler does not call ccache again.
bool backstop::isRunByCcache() { return std::getenv("CCACHE_DISABLE"); }

bool backstop::writesDependenciesForCcache(const opt::InputArgList &Args) {
  using namespace clang::options;
  return isRunByCcache() && Args.hasArg(OPT_c, OPT_S) &&
         Args.hasArg(OPT_MD, OPT_MMD);
}

LineMarker backstop::markerForFile(StringRef Name, StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  return {Name.str(), xxh3_64bits(File ? (*File)->getBuffer() : "")};
}

std::vector<std::string> backstop::lineMarkerArgs(ArrayRef<LineMarker> Markers,
                                                  StringRef Header) {
  if (Markers.empty())
    return {};
  std::vector<std::string> Args = {"-include", Header.str(),
                                   "-D__BACKSTOP_MARKERS=" +
                                       std::to_string(Markers.size())};
  for (auto [Index, Marker] : enumerate(Markers)) {
    raw_string_ostream OS(Args.emplace_back());
    OS << "-D__BACKSTOP_MARKER_" << Index + 1 << '='
       << 1 + Marker.Hash % INT32_MAX << " \"";
    // #line takes no numeric escapes, so other bytes must stand as they are.
    for (char C : Marker.File)
      OS << (C == '"' || C == '\\' ? "\\" : "") << C;
    OS << '"';
  }
  return Args;
}
