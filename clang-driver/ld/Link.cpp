//===- Link.cpp - What a linker's command line reads and redirects --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Link.h"
#include "Object.h"
#include "Process.h"
#include "Script.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

// clang-format off
/// The options whose value matters here, or could be taken for an input.
static constexpr StringLiteral OptionsWithValue[] = {
    "F", "I", "L", "Map", "R", "T", "b", "call-graph-ordering-file", "dT",
    "default-script", "defsym", "dependency-file", "dynamic-linker",
    "dynamic-list", "e", "entry", "exclude-libs", "export-dynamic-symbol",
    "export-dynamic-symbol-list", "f", "format", "h", "just-symbols", "l",
    "library", "library-path", "m", "o", "out-implib", "output", "plugin",
    "retain-symbols-file", "rpath", "rpath-link", "script", "soname",
    "symbol-ordering-file", "sysroot", "u", "undefined", "version-script",
    "wrap", "y", "z"};
// clang-format on

/// GNU ld accepts any unambiguous start of an option's name.
static StringRef expandAbbreviation(StringRef Name) {
  for (auto [Shortest, Full] :
       {std::pair<StringRef, StringRef>("allow-m", "allow-multiple-definition"),
        {"defs", "defsym"},
        {"sc", "script"},
        {"wr", "wrap"}})
    if (Name.starts_with(Shortest) && Full.starts_with(Name))
      return Full;
  return Name;
}

static bool isScriptOption(StringRef Name) {
  return is_contained({"T", "script", "dT", "default-script", "version-script"},
                      Name);
}

Link::Argument Link::takeArgument(ArrayRef<StringRef> &Args) {
  StringRef Word = Args.front();
  Argument A{"", Word, Args.take_front()};
  if (Word.size() > 1 && Word.consume_front("-")) {
    bool IsLong = Word.consume_front("-");
    std::tie(A.Name, A.Value) = Word.split('=');
    A.Name = expandAbbreviation(A.Name);
    bool TakesValue = is_contained(OptionsWithValue, A.Name);
    if (TakesValue && !Word.contains('=') && Args.size() > 1) {
      A.Value = Args[1];
      A.Words = Args.take_front(2);
    } else if (!IsLong && (!TakesValue || A.Name.size() == 1) &&
               StringRef("LTlz").contains(Word.front())) {
      A.Name = Word.take_front();
      A.Value = Word.drop_front();
    }
  }
  Args = Args.drop_front(A.Words.size());
  return A;
}

Link::Link(StringRef Linker, bool IsLLD, ArrayRef<StringRef> Args)
    : IsLLD(IsLLD), Linker(Linker), HasBuiltInSearchDirs(!IsLLD) {
  while (!Args.empty())
    Arguments.push_back(takeArgument(Args));
  readSettings();
  readInputs();
}

/// Reads the options that hold for the whole link, wherever they stand.
void Link::readSettings() {
  for (const Argument &A : Arguments) {
    if (A.Name == "L" || A.Name == "library-path")
      SearchDirs.emplace_back(A.Value);
    else if (A.Name == "sysroot")
      Sysroot = A.Value;
    else if (A.Name == "nostdlib")
      HasBuiltInSearchDirs = false;
    else if (is_contained({"r", "i", "Ur", "relocatable"}, A.Name))
      IsStatic = true;
    else if (A.Name == "wrap")
      Wrapped.insert(A.Value);
    else if (A.Name == "defsym")
      Assigned.insert(unquote(A.Value.split('=').first.trim()));
    else if (A.Name == "allow-multiple-definition" ||
             (A.Name == "z" && A.Value == "muldefs"))
      AllowsMultipleDefinitions = true;
    else if (A.Name == "o" || A.Name == "output")
      Output = A.Value;
    else if (A.Name == "Map")
      MapFile = A.Value;
    else if (A.Name == "dependency-file")
      DependencyFile = A.Value;
  }
}

void Link::readInputs() {
  SmallVector<bool> SavedStates;
  bool IsRawData = false;
  for (Argument &A : Arguments) {
    if (is_contained({"Bstatic", "static", "dn", "non_shared"}, A.Name))
      IsStatic = true;
    else if (is_contained({"Bdynamic", "dy", "call_shared"}, A.Name))
      IsStatic = false;
    else if (A.Name == "push-state")
      SavedStates.push_back(IsStatic);
    else if (A.Name == "pop-state" && !SavedStates.empty())
      IsStatic = SavedStates.pop_back_val();
    else if (A.Name == "b" || A.Name == "format")
      IsRawData = A.Value == "binary";
    else if (A.Name == "l" || A.Name == "library")
      A.File = openLibrary(A.Value);
    else if (A.Name.empty() && !IsRawData)
      A.File = open(expandSysroot(A.Value));
    else if (isScriptOption(A.Name) &&
             !(A.File = open(A.Value, /*MayBePipe=*/true)))
      A.File = search(A.Value.str());
    if (A.File && A.Name == "version-script")
      VersionScripts.push_back({A.File, A.File->Contents->getBuffer()});
  }
}

std::string Link::expandSysroot(StringRef Path) const {
  bool IsInside = Path.consume_front("=") || Path.consume_front("$SYSROOT");
  return ((IsInside ? Sysroot : "") + Path).str();
}

Input *Link::open(const Twine &Path, bool MayBePipe) {
  std::string Name = Path.str();
  if (Input *Known = ByPath.lookup(Name))
    return Known;
  bool IsRegular = sys::fs::is_regular_file(Name);
  if (!IsRegular && !MayBePipe)
    return nullptr;
  auto Contents = MemoryBuffer::getFile(Name, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!Contents)
    return nullptr;
  Input &File = Inputs.emplace_back();
  ByPath[Name] = &File;
  File.Path = Name;
  File.Contents = std::move(*Contents);
  File.WasDrained = !IsRegular;
  if (identify_magic(File.Contents->getBuffer()) == file_magic::unknown)
    readScript(File);
  return &File;
}

/// GNU ld has directories of its own, which it lists in its default script.
/// Returns false if there are none left to add.
bool Link::addBuiltInSearchDirs() {
  if (!std::exchange(HasBuiltInSearchDirs, false))
    return false;
  if (auto Answer = expectedToOptional(run({Linker.str(), "--verbose"})))
    for (StringRef Dir : scanScript(Answer->Output).SearchDirs)
      SearchDirs.emplace_back(unquote(Dir));
  return true;
}

/// Whether \p File is, or starts with, an ELF file for another machine. GNU ld
/// passes over such a library.
static bool isForeign(const Input &File) {
  StringRef Bytes = File.Contents->getBuffer();
  if (auto Archive =
          expectedToOptional(object::Archive::create(*File.Contents))) {
    Error Failure = Error::success();
    auto First = (*Archive)->child_begin(Failure);
    if (errorToBool(std::move(Failure)) || (*Archive)->isThin() ||
        First == (*Archive)->child_end())
      return false;
    Bytes = expectedToOptional(First->getBuffer()).value_or("");
  }
  auto Elf = expectedToOptional(object::ELFFile<ELFT>::create(Bytes));
  return Elf && Elf->getHeader().checkMagic() && !isForX8664(Elf->getHeader());
}

/// Opens the first of \p Names in the first directory that has any of them.
Input *Link::search(ArrayRef<std::string> Names) {
  for (size_t I = 0; I < SearchDirs.size(); ++I)
    for (const std::string &Name : Names)
      if (Input *File = open(expandSysroot(SearchDirs[I]) + "/" + Name);
          File && !isForeign(*File))
        return File;
  return addBuiltInSearchDirs() ? search(Names) : nullptr;
}

Input *Link::openLibrary(StringRef Name) {
  if (Name.consume_front(":"))
    return search(Name.str());
  std::string Stem = ("lib" + Name).str();
  return IsStatic ? search(Stem + ".a") : search({Stem + ".so", Stem + ".a"});
}

Input *Link::openMention(StringRef Name, StringRef ScriptPath) {
  if (Name.consume_front("-l"))
    return openLibrary(Name);
  if (Name.starts_with("/"))
    return open((ScriptPath.starts_with(Sysroot) ? Sysroot : "") + Name);
  if (StringRef Dir = sys::path::parent_path(ScriptPath); !Dir.empty())
    if (Input *Sibling = open(Dir + "/" + Name))
      return Sibling;
  Input *File = open(expandSysroot(Name));
  return File ? File : search(Name.str());
}

void Link::openNeeded(StringRef Name, const Input &User, StringRef RunPath) {
  SmallString<128> Origin(sys::path::parent_path(User.Path));
  if (Origin.empty())
    Origin = ".";
  for (StringRef Dir : split(RunPath, ':')) {
    const bool IsRelative =
        Dir.consume_front("$ORIGIN") || Dir.consume_front("${ORIGIN}");
    if (open((IsRelative ? Origin.str() : "") + Dir + "/" + Name))
      return;
  }
  openMention(Name, User.Path);
}

void Link::readScript(Input &File) {
  Script Names = scanScript(File.Contents->getBuffer());
  for (StringRef Symbol : Names.Assigned)
    Assigned.insert(unquote(Symbol));
  for (StringRef Dir : Names.SearchDirs)
    SearchDirs.emplace_back(unquote(Dir));
  for (StringRef Text : Names.Versions)
    VersionScripts.push_back({&File, Text});
  for (StringRef Word : Names.Files)
    if (Input *Other = openMention(unquote(Word), File.Path))
      File.Mentions.emplace_back(Word, Other);
}

/// Replaces \p Script with a copy if the linker cannot use it as it is.
static Error replaceScript(Input &Script, Scratch &Files) {
  // Taking the mentions away ends the recursion if a script includes itself.
  auto Mentions = std::exchange(Script.Mentions, {});
  auto Amendment = std::exchange(Script.Amendment, std::nullopt);
  bool NeedsCopy = std::exchange(Script.WasDrained, false) || Amendment;
  for (Input *File : make_second_range(Mentions)) {
    if (Error E = replaceScript(*File, Files))
      return E;
    NeedsCopy |= !File->Replacement.empty();
  }
  if (!NeedsCopy)
    return Error::success();

  // The copy lies elsewhere, so it names each file by the path that was found.
  std::vector<std::pair<StringRef, std::string>> Edits;
  for (auto [Word, File] : Mentions) {
    if (!File->Replacement.empty())
      Edits.emplace_back(Word, '"' + join(File->Replacement, "\" \"") + '"');
    else if (!Word.starts_with("-l"))
      Edits.emplace_back(Word, '"' + File->Path + '"');
  }
  if (Amendment) {
    // A version script may have a symbol with the name of a command.
    erase_if(Edits, [Part = Amendment->first](const auto &Edit) {
      return Edit.first.begin() >= Part.begin() &&
             Edit.first.begin() < Part.end();
    });
    Edits.push_back(std::move(*Amendment));
  }
  sort(Edits, [](const auto &A, const auto &B) {
    return A.first.begin() < B.first.begin();
  });

  std::string Text;
  const char *Copied = Script.Contents->getBufferStart();
  for (const auto &[Old, New] : Edits) {
    Text.append(std::exchange(Copied, Old.end()), Old.begin());
    Text += New;
  }
  Text.append(Copied, Script.Contents->getBufferEnd());
  return Files.write(Script.Path, Text)
      .moveInto(Script.Replacement.emplace_back());
}

Expected<std::vector<std::string>> Link::rewrite(Scratch &Files) {
  std::vector<std::string> Result;
  for (const Argument &A : Arguments) {
    if (A.File)
      if (Error E = replaceScript(*A.File, Files))
        return E;
    if (!A.File || A.File->Replacement.empty()) {
      Result.insert(Result.end(), A.Words.begin(), A.Words.end());
      continue;
    }
    if (isScriptOption(A.Name))
      Result.push_back(
          A.Words.front().take_while([](char C) { return C == '-'; }).str() +
          A.Name.str());
    append_range(Result, A.File->Replacement);
  }
  append_range(Result, AddedArgs);
  return Result;
}
