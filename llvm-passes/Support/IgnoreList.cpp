//===- IgnoreList.cpp - Sanitizer ignore lists ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/IgnoreList.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace backstop;

/// Returns \p Bytes as UTF-8 with Unix line ends and no byte-order mark.
static Expected<std::string> decodeText(StringRef Bytes) {
  std::string Converted;
  ArrayRef<char> Raw(Bytes.data(), Bytes.size());
  if (hasUTF16ByteOrderMark(Raw)) {
    if (!convertUTF16ToUTF8String(Raw, Converted))
      return createStringError("invalid UTF-16");
    Bytes = Converted;
  }
  Bytes.consume_front("\xEF\xBB\xBF");
  if (Bytes.contains('\0'))
    return createStringError("not a text file; save it as UTF-8");

  std::string Text;
  for (auto [Index, Char] : enumerate(Bytes)) {
    if (Char != '\r')
      Text += Char;
    else if (!Bytes.substr(Index + 1).starts_with("\n"))
      Text += '\n';
  }
  return Text;
}

static Expected<std::unique_ptr<SpecialCaseList>> parse(StringRef Bytes) {
  Expected<std::string> Text = decodeText(Bytes);
  if (!Text)
    return Text.takeError();
  std::string Message;
  if (auto List = SpecialCaseList::create(
          MemoryBuffer::getMemBuffer(*Text).get(), Message))
    return List;
  return createStringError(Message);
}

Expected<IgnoreList> IgnoreList::load(ArrayRef<std::string> Paths) {
  IgnoreList Result;
  for (const std::string &Path : Paths) {
    auto File = MemoryBuffer::getFile(Path);
    if (!File)
      return createStringError("cannot read ignore list '" + Path +
                               "': " + File.getError().message());
    auto List = parse((*File)->getBuffer());
    if (!List)
      return createStringError("malformed ignore list '" + Path +
                               "': " + toString(List.takeError()));
    Result.Lists.push_back(std::move(*List));
  }
  return Result;
}

bool IgnoreList::ignores(StringRef Sanitizer, ArrayRef<Query> Names) const {
  for (const auto &List : reverse(Lists)) {
    auto LastLine = [&](StringRef Category) {
      unsigned Line = 0;
      for (auto [Kind, Text] : Names)
        Line = std::max(
            Line, List->inSectionBlame(Sanitizer, Kind, Text, Category).second);
      return Line;
    };
    unsigned Ignore = LastLine("");
    unsigned Sanitize = LastLine("sanitize");
    if (Ignore != Sanitize)
      return Ignore > Sanitize;
  }
  return false;
}
