//===- ReaderFuzzer.cpp - Fuzz backstop-verify ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An input is a file. It must get either an error or a report. Coverage of the
// reader guides the search; the checks then run on whatever it accepts.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "Report.h"

using namespace llvm;
using namespace backstop::verify;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const Decoder X86;
  // The copy is aligned.
  std::vector<char> Contents(Data, Data + Size);
  Expected<Binary> File = readBinary({Contents.data(), Contents.size()});
  if (!File) {
    if (toString(File.takeError()).empty())
      reportFatalInternalError("an error has no message");
    return 0;
  }
  Program P(*File, X86);
  Report Result(P, checkClaims(P), {{backstop::Mechanism::ShadowStack}, {}});
  Result.print(nulls(), /*ListsAll=*/true);
  Result.printJSON(nulls());
  return 0;
}
