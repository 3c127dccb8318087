//===- Script.cpp - The names in a linker script --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Script.h"
#include "llvm/ADT/STLExtras.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

void ld::skipBlanksAndComments(StringRef &Text) {
  while (true) {
    Text = Text.ltrim();
    if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else if (Text.starts_with("#"))
      Text = Text.split('\n').second;
    else
      return;
  }
}

/// Removes the first token from \p Text, and returns it. A file's name may
/// contain more kinds of character than a symbol's.
static StringRef takeToken(StringRef &Text, bool IsFileName) {
  skipBlanksAndComments(Text);
  size_t End =
      Text.find_first_of(IsFileName ? " \t\r\n(),;" : " \t\r\n(),;{}=+<>&|^\"");
  if (Text.starts_with("\""))
    End = std::min(Text.find('"', 1), Text.size()) + 1;
  StringRef Token = Text.take_front(std::max<size_t>(End, 1));
  Text = Text.drop_front(Token.size());
  return Token;
}

/// Moves the names in the parentheses that start \p Text to \p Names.
static void takeList(StringRef &Text, std::vector<StringRef> &Names) {
  skipBlanksAndComments(Text);
  if (!Text.consume_front("("))
    return;
  for (unsigned Depth = 1; Depth && !Text.empty();) {
    StringRef Token = takeToken(Text, /*IsFileName=*/true);
    if (Token == "(")
      ++Depth;
    else if (Token == ")")
      --Depth;
    else if (!is_contained({"", ",", "AS_NEEDED"}, Token))
      Names.push_back(Token);
  }
}

/// Removes the braces that start \p Text, and returns what is between them.
static StringRef takeBlock(StringRef &Text) {
  skipBlanksAndComments(Text);
  Text.consume_front("{");
  const StringRef Block = Text;
  for (unsigned Depth = 1; !Text.empty();) {
    StringRef Token = takeToken(Text, /*IsFileName=*/false);
    if (Token == "{")
      ++Depth;
    else if (Token == "}" && !--Depth)
      return Block.drop_back(Text.size() + 1);
  }
  return Block;
}

static bool startsWithBlock(StringRef Text) {
  skipBlanksAndComments(Text);
  return Text.starts_with("{");
}

static bool startsWithAssignment(StringRef Text) {
  skipBlanksAndComments(Text);
  Text = Text.ltrim("+-*/<>&|^");
  return Text.starts_with("=") && !Text.starts_with("==");
}

Script ld::scanScript(StringRef Text) {
  Script Result;
  while (!Text.empty()) {
    StringRef Token = takeToken(Text, /*IsFileName=*/false);
    if (is_contained({"INPUT", "GROUP", "STARTUP"}, Token))
      takeList(Text, Result.Files);
    else if (Token == "SEARCH_DIR")
      takeList(Text, Result.SearchDirs);
    else if (Token == "INCLUDE")
      Result.Files.push_back(takeToken(Text, /*IsFileName=*/true));
    else if (Token == "VERSION" && startsWithBlock(Text))
      Result.Versions.push_back(takeBlock(Text));
    else if (startsWithAssignment(Text))
      Result.Assigned.push_back(Token);
  }
  return Result;
}
