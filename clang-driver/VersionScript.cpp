//===- VersionScript.cpp - Keep the runtime exported ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VersionScript.h"
#include "MemoryFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace backstop;
using namespace llvm;

namespace {
/// Symbols, and the version by which libraries ask for them.
struct VersionNode {
  StringLiteral Name;
  /// These are all patterns, which give way to a name that the user lists.
  StringLiteral Symbols;
};
} // namespace

static constexpr VersionNode Exported[] = {
    {"BACKSTOP", "__backstop_*; __sanitizer_*;"},
    {"GLIBC_2.2.5", "arch_prct[l]; mlockal[l]; setrlimi[t]; setrlimit6[4];"},
    {"GLIBC_2.13", "prlimi[t]; prlimit6[4];"},
    {"GLIBC_2.34", "pthread_creat[e]; thrd_creat[e];"}};

static StringRef skipSpaceAndComments(StringRef Text) {
  for (Text = Text.ltrim(); Text.starts_with("#") || Text.starts_with("/*");)
    Text = Text.split(Text.front() == '#' ? "\n" : "*/").second.ltrim();
  return Text;
}

/// Returns whether \p Text starts with the label \p Name, and then drops that.
static bool consumeLabel(StringRef &Text, StringRef Name) {
  StringRef Rest = skipSpaceAndComments(Text);
  if (!Rest.consume_front(Name))
    return false;
  Rest = skipSpaceAndComments(Rest);
  if (!Rest.consume_front(":"))
    return false;
  Text = Rest;
  return true;
}

/// No line moves, so the linker's errors keep their line numbers.
static std::string amend(StringRef Script) {
  std::string Added;
  StringRef Rest = skipSpaceAndComments(Script);
  if (!Rest.consume_front("{")) {
    for (const VersionNode &Node : Exported)
      if (!Script.contains(Node.Name))
        Added += (Node.Name + " { global: " + Node.Symbols + " }; ").str();
    return Added + Script.str();
  }

  // A node without a name must be the only one, and have each label once.
  if (StringRef Peek = Rest;
      !consumeLabel(Rest, "global") && consumeLabel(Peek, "local"))
    Added = " global:";
  for (const VersionNode &Node : Exported)
    Added += (" " + Node.Symbols).str();
  return (Script.drop_back(Rest.size()) + Added + " " + Rest).str();
}

/// Makes \p Path, which is part of \p Arg, name an amended copy.
static Error replaceScript(std::string &Arg, StringRef Path) {
  // A pipe must be left unread.
  if (!sys::fs::is_regular_file(Path))
    return Error::success();
  auto Script = MemoryBuffer::getFile(Path);
  // A script that names the runtime has said what it wants.
  if (!Script || (*Script)->getBuffer().contains("__backstop_"))
    return Error::success();
  Expected<std::string> Copy = createMemoryFile(amend((*Script)->getBuffer()));
  if (!Copy)
    return Copy.takeError();
  Arg.replace(Path.data() - Arg.data(), Path.size(), *Copy);
  return Error::success();
}

Error backstop::amendVersionScript(std::vector<std::string> &ClangArgs) {
  bool IsForLinker = false, IsScript = false;
  for (std::string &Arg : ClangArgs) {
    SmallVector<StringRef> Words;
    if (StringRef List = Arg; IsForLinker)
      Words = {Arg};
    else if (List.consume_front("-Wl,"))
      List.split(Words, ',');
    IsForLinker = !IsForLinker && Arg == "-Xlinker";

    for (StringRef Word : Words) {
      if (IsScript || Word.consume_front("--version-script=") ||
          Word.consume_front("-version-script="))
        return replaceScript(Arg, Word);
      IsScript = Word == "--version-script" || Word == "-version-script";
    }
  }
  return Error::success();
}
