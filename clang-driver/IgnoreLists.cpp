//===- IgnoreLists.cpp - Making ignore lists ready for the plugin ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Other tools may share a list, so what Backstop does not understand is never
// an error.
//
//===----------------------------------------------------------------------===//

#include "IgnoreLists.h"
#include "MemoryFile.h"
#include "Support/IgnoreList.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace backstop;
using namespace llvm;

/// The names by which Clang looks up sections.
static constexpr StringLiteral ClangSections[] = {
#define SANITIZER(Name, ID) Name,
#define SANITIZER_GROUP(Name, ID, Alias) Name,
#include "clang/Basic/Sanitizers.def"
    "coverage", "metadata", "always", "never", "clang", "llvm", "csllvm"};

/// Says what is wrong with the line \p Header, which opens a section.
/// \p Dialect is the list's first line, if that selects a syntax.
static std::string checkSection(StringRef Header, StringRef Dialect) {
  std::string Ignored;
  std::string Text = (Dialect + "\n" + Header + "\nfun:*").str();
  std::unique_ptr<SpecialCaseList> List =
      SpecialCaseList::create(MemoryBuffer::getMemBuffer(Text).get(), Ignored);
  auto Matches = [&](StringRef Name) {
    return !List || List->inSection(Name, "fun", "f");
  };
  StringRef Pattern = Header.drop_front().drop_back();
  // Lists for Clang before version 18 name alternatives in this way.
  auto IsClangs = [](StringRef Name) {
    return is_contained(ClangSections, Name);
  };
  if (any_of(mechanisms(), [&](const auto &M) { return Matches(M.name()); }) ||
      any_of(ClangSections, Matches) || all_of(split(Pattern, '|'), IsClangs))
    return "";

  std::string Problem = ("section '" + Header + "' names no sanitizer").str();
  if (const MechanismInfo *M = findSimilarMechanism(Pattern.trim()))
    return (Problem + "; did you mean '[" + M->name() + "]'?").str();
  if (Pattern.find_first_of("|, ") != StringRef::npos)
    return Problem + "; to name several, write '[{first,second}]'";
  return Problem;
}

/// Says why the entry \p Line cannot do what its author meant.
static std::string checkEntry(StringRef Line) {
  auto [Kind, Rest] = Line.split(':');
  auto [Pattern, Category] = Rest.split('=');
  auto Problem = [&](const Twine &Why) {
    return ("entry '" + Line + "' " + Why).str();
  };
  if (!is_contained({"fun", "src", "mainfile", "global", "type", "source",
                     "function", "default"},
                    Kind))
    return Problem("does not start with 'fun:', 'src:' or 'mainfile:'");
  if (Rest.contains(" #") || Rest.contains("\t#"))
    return Problem("includes its comment; put that on a line of its own");
  if (Pattern != Pattern.trim() || Category != Category.trim())
    return Problem("has white space around its pattern, which must match too");
  if (Kind == "fun" && Pattern.contains("::"))
    return Problem("needs the mangled name");
  if (Category != "sanitize" &&
      Category.edit_distance_insensitive("sanitize") <= 2)
    return Problem("has an unknown category; did you mean '=sanitize'?");
  return "";
}

static void warnOfMistakes(StringRef Name, StringRef Text,
                           const Warnings &Warn) {
  StringRef Dialect = Text.starts_with("#!") ? Text.split('\n').first : "";
  unsigned Number = 0;
  for (StringRef Line : split(Text, '\n')) {
    ++Number;
    Line = Line.trim();
    if (Line.empty() || Line.starts_with("#"))
      continue;
    std::string Problem =
        Line.starts_with("[") ? checkSection(Line, Dialect) : checkEntry(Line);
    if (!Problem.empty())
      Warn.advise("ignore list '" + Name + "', line " + Twine(Number) + ": " +
                  Problem);
  }
}

Error backstop::replaceIgnoreList(Request &R, IgnoreListFile &List,
                                  StringRef Text) {
  Expected<std::string> Copy = createMemoryFile(Text);
  if (!Copy)
    return Copy.takeError();
  for (const char *Flag : {"-fsanitize-ignorelist=", "-fsanitize-blacklist="})
    replace(R.ClangArgs, Flag + List.Path, Flag + *Copy);
  for (IgnoreListFile &Each : R.IgnoreLists)
    if (Each.Name == List.Name)
      Each.Path = *Copy;
  return Error::success();
}

Error backstop::prepareIgnoreLists(Request &R, const Warnings &Warn) {
  for (IgnoreListFile &List : R.IgnoreLists) {
    Expected<std::string> Text = IgnoreList::readText(List.Path, List.Name);
    if (!Text)
      return Text.takeError();
    if (Error E = IgnoreList().add(*Text, List.Name))
      return E;
    warnOfMistakes(List.Name, *Text, Warn);
    sys::fs::file_type Type = sys::fs::get_file_type(List.Path);
    if (Type == sys::fs::file_type::regular_file)
      continue;
    if (Text->empty() && Type == sys::fs::file_type::fifo_file)
      Warn.advise("ignore list '" + List.Name +
                  "' is an empty pipe; if a compiler cache has read it "
                  "already, use a file");
    if (Error E = replaceIgnoreList(R, List, *Text))
      return E;
  }
  return Error::success();
}
