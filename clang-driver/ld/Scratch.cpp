//===- Scratch.cpp - Temporary files that stand in for inputs -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scratch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace backstop::ld;
using namespace llvm;

Scratch::~Scratch() {
  if (!empty())
    std::ignore = sys::fs::remove_directories(Root);
}

std::string Scratch::pathOf(size_t Index) const {
  return (Root + "/" + Twine(Index) + "/" +
          sys::path::filename(Originals[Index]))
      .str();
}

Expected<std::string> Scratch::write(StringRef Original, StringRef Contents) {
  std::error_code EC;
  if (empty()) {
    SmallString<128> Created;
    if ((EC = sys::fs::createUniqueDirectory("backstop-ld", Created)) ||
        (EC = sys::fs::real_path(Created, Root)))
      return createFileError(Created, EC);
  }
  Originals.emplace_back(Original);
  std::string Path = pathOf(Originals.size() - 1);
  if ((EC = sys::fs::create_directory(sys::path::parent_path(Path))))
    return createFileError(Path, EC);
  if (Error E = writeToOutput(Path, [&](raw_ostream &OS) {
        OS << Contents;
        return Error::success();
      }))
    return E;
  return Path;
}

static std::string escapeForMake(StringRef Path) {
  std::string Result;
  for (char C : Path) {
    if (C == ' ' || C == '#' || C == '$')
      Result += C == '$' ? '$' : '\\';
    Result += C;
  }
  return Result;
}

std::string Scratch::restoreNames(StringRef Text, bool IsEscaped) const {
  auto Spell = [&](StringRef Path) {
    return IsEscaped ? escapeForMake(Path) : Path.str();
  };
  std::string Prefix = Spell(Root) + "/";
  std::string Result;
  for (size_t Start; (Start = Text.find(Prefix)) != StringRef::npos;) {
    Result += Text.take_front(Start);
    Text = Text.drop_front(Start);
    size_t Index = 0;
    if (!Text.drop_front(Prefix.size()).consumeInteger(10, Index) &&
        Index < Originals.size() && Text.consume_front(Spell(pathOf(Index)))) {
      Result += Spell(Originals[Index]);
    } else {
      Result += Prefix;
      Text = Text.drop_front(Prefix.size());
    }
  }
  return Result + Text.str();
}
