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

/// Returns \p Bytes as UTF-8 with Unix line ends, and with no byte-order mark
/// and no indentation.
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
    // LLVM takes an indented comment for an entry.
    if (is_contained({' ', '\t'}, Char) &&
        (Text.empty() || Text.back() == '\n'))
      continue;
    if (Char != '\r')
      Text += Char;
    else if (!Bytes.substr(Index + 1).starts_with("\n"))
      Text += '\n';
  }
  return Text;
}

static Error malformed(StringRef Name, const Twine &Why) {
  return createStringError("malformed ignore list '" + Name + "': " + Why);
}

Expected<std::string> IgnoreList::readText(StringRef Path, StringRef Name) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createStringError("cannot read ignore list '" + Name +
                             "': " + File.getError().message());
  Expected<std::string> Text = decodeText((*File)->getBuffer());
  if (!Text)
    return malformed(Name, toString(Text.takeError()));
  return Text;
}

Error IgnoreList::add(StringRef Text, StringRef Name) {
  std::string Message;
  auto List = SpecialCaseList::create(
      MemoryBuffer::getMemBufferCopy(Text).get(), Message);
  if (!List)
    return malformed(Name, Message);
  Lists.push_back(std::move(List));
  return Error::success();
}

Expected<IgnoreList> IgnoreList::load(ArrayRef<std::string> Paths) {
  IgnoreList Result;
  for (const std::string &Path : Paths) {
    Expected<std::string> Text = readText(Path, Path);
    if (!Text)
      return Text.takeError();
    if (Error E = Result.add(*Text, Path))
      return E;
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
