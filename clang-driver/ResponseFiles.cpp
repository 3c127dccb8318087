//===- ResponseFiles.cpp - Expansion of @file arguments -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM's tokenizer accepts anything. An open quote swallows the rest of the
// file and a null byte cuts an argument short, so either could drop
// -fsanitize=shadowstack in silence. A file system layer inspects each file
// on its way to the tokenizer.
//
//===----------------------------------------------------------------------===//

#include "ResponseFiles.h"
#include "Flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace backstop;
using namespace llvm;

namespace {
class InspectingFileSystem : public vfs::ProxyFileSystem {
public:
  InspectingFileSystem(Expansion &Result, cl::TokenizerCallback Tokenize)
      : ProxyFileSystem(vfs::getRealFileSystem()), Result(Result),
        Tokenize(Tokenize) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override;

  /// Adds the file's name to \p E, unless LLVM's message has it.
  Error nameFile(Error E) const;

private:
  bool readsConfig() const { return Tokenize == cl::tokenizeConfigFile; }
  std::string describe(StringRef Problem) const;
  bool endsInsideQuotes(StringRef Text) const;
  void inspect(StringRef Bytes);

  Expansion &Result;
  cl::TokenizerCallback Tokenize;
  /// The file that was opened last.
  std::string Current;
};
} // namespace

std::string InspectingFileSystem::describe(StringRef Problem) const {
  return (Twine("malformed ") + (readsConfig() ? "configuration" : "response") +
          " file '" + Current + "': " + Problem)
      .str();
}

Error InspectingFileSystem::nameFile(Error E) const {
  std::string Message = toString(std::move(E));
  return createStringError(
      StringRef(Message).contains('\'') ? Message : describe(Message));
}

/// Asks the tokenizer: a word added wherever a quote would have to end must
/// come out on its own. In a configuration file, that is after each line.
bool InspectingFileSystem::endsInsideQuotes(StringRef Text) const {
  const std::string Probe = "\1";
  std::string Probed;
  for (StringRef Line : split(Text, '\n')) {
    bool EndsQuotes = readsConfig() && !Line.rtrim('\r').ends_with('\\');
    Probed += (Line + (EndsQuotes ? " " + Probe : "") + "\n").str();
  }
  BumpPtrAllocator Alloc;
  StringSaver Saver(Alloc);
  SmallVector<const char *, 0> Words;
  Tokenize(Probed + "\n" + Probe, Saver, Words, /*MarkEOLs=*/false);
  return any_of(Words, [&](StringRef Word) {
    return Word != Probe && Word.ends_with(Probe);
  });
}

void InspectingFileSystem::inspect(StringRef Bytes) {
  std::string Text;
  ArrayRef<char> Raw(Bytes.data(), Bytes.size());
  if (!hasUTF16ByteOrderMark(Raw))
    Text = Bytes.str();
  else if (!convertUTF16ToUTF8String(Raw, Text))
    return; // The expansion itself fails.

  StringRef Problem;
  if (StringRef(Text).contains('\0'))
    Problem = "it contains null bytes; save it as UTF-8";
  else if (endsInsideQuotes(Text))
    Problem = "a quote is not closed";
  else if (readsConfig() && StringRef(Text).contains('#') &&
           StringRef(Text).detectEOL() == "\r")
    Problem = "its lines end in CR alone, so a comment hides all that follows";
  else
    return;

  if (Result.Malformed.empty())
    Result.Malformed = describe(Problem);
  erase(Text, '\0');
  for (const MechanismInfo &M : mechanisms())
    Result.MayHideFlag |= StringRef(Text).contains(M.name());
}

ErrorOr<std::unique_ptr<vfs::File>>
InspectingFileSystem::openFileForRead(const Twine &Path) {
  Current = Path.str();
  ErrorOr<vfs::Status> Status = status(Path);
  if (Status && !Status->isRegularFile()) {
    Result.DrainedPipe = true;
  } else if (auto Buffer = getUnderlyingFS().getBufferForFile(Path)) {
    Result.Files.push_back(Current);
    inspect((*Buffer)->getBuffer());
  }
  return ProxyFileSystem::openFileForRead(Path);
}

static cl::TokenizerCallback chooseTokenizer(ArrayRef<const char *> Args) {
  for (StringRef Arg : reverse(Args))
    if (Arg.consume_front("--rsp-quoting="))
      return Arg == "windows" ? cl::TokenizeWindowsCommandLine
                              : cl::TokenizeGNUCommandLine;
  return cl::TokenizeGNUCommandLine;
}

Expected<Expansion> backstop::expandResponseFiles(ArrayRef<const char *> Args,
                                                  BumpPtrAllocator &Alloc) {
  Expansion Result;
  Result.Args.assign(Args.begin(), Args.end());
  cl::TokenizerCallback Tokenize = chooseTokenizer(Args);
  InspectingFileSystem FS(Result, Tokenize);
  cl::ExpansionContext Context(Alloc, Tokenize, &FS);
  if (Error E = Context.expandResponseFiles(Result.Args))
    return FS.nameFile(std::move(E));
  return Result;
}

Expected<Expansion> backstop::expandConfigFile(StringRef Path,
                                               ArrayRef<StringRef> SearchDirs,
                                               BumpPtrAllocator &Alloc) {
  Expansion Result;
  InspectingFileSystem FS(Result, cl::tokenizeConfigFile);
  cl::ExpansionContext Context(Alloc, cl::tokenizeConfigFile, &FS);
  Context.setSearchDirs(SearchDirs);
  if (Error E = Context.readConfigFile(Path, Result.Args))
    return FS.nameFile(std::move(E));
  return Result;
}
