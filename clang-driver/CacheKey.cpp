//===- CacheKey.cpp - Making ignore lists visible to caches ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No flag of Clang's prints a line marker, so a fixed header does, from macros.
//
//===----------------------------------------------------------------------===//

#include "CacheKey.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

/// A hash of the file, in the range that #line accepts.
static uint64_t lineNumberFor(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  return 1 + xxh3_64bits(File ? (*File)->getBuffer() : "") % INT32_MAX;
}

std::vector<std::string> backstop::lineMarkerArgs(ArrayRef<std::string> Lists,
                                                  StringRef Header) {
  if (Lists.empty())
    return {};
  std::vector<std::string> Args = {"-include", Header.str(),
                                   "-D__BACKSTOP_LISTS=" +
                                       std::to_string(Lists.size())};
  for (auto [Index, Path] : enumerate(Lists)) {
    raw_string_ostream OS(Args.emplace_back());
    OS << "-D__BACKSTOP_LIST_" << Index + 1 << '=' << lineNumberFor(Path)
       << " \"";
    // #line takes no numeric escapes, so other bytes must stand as they are.
    for (char C : Path)
      OS << (C == '"' || C == '\\' ? "\\" : "") << C;
    OS << '"';
  }
  return Args;
}
