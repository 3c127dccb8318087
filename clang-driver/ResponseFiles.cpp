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

  /// The file that was opened last.
  std::string Current;

private:
  bool endsInsideQuotes(StringRef Text) const;
  void inspect(StringRef Bytes);

  Expansion &Result;
  cl::TokenizerCallback Tokenize;
};
} // namespace

/// Asks the tokenizer: a word added to the text must come out on its own.
bool InspectingFileSystem::endsInsideQuotes(StringRef Text) const {
  BumpPtrAllocator Alloc;
  StringSaver Saver(Alloc);
  SmallVector<const char *, 0> Words;
  Tokenize((Text + "\n\nend").str(), Saver, Words, /*MarkEOLs=*/false);
  return Words.empty() || StringRef(Words.back()) != "end";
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
  else
    return;

  if (Result.Malformed.empty())
    Result.Malformed =
        ("malformed response file '" + Current + "': " + Problem).str();
  erase(Text, '\0');
  for (const Mechanism &M : mechanisms())
    Result.MayHideFlag |= StringRef(Text).contains(M.Name);
}

ErrorOr<std::unique_ptr<vfs::File>>
InspectingFileSystem::openFileForRead(const Twine &Path) {
  Current = Path.str();
  ErrorOr<vfs::Status> Status = status(Path);
  if (Status && !Status->isRegularFile())
    Result.DrainedPipe = true;
  else if (auto Buffer = getUnderlyingFS().getBufferForFile(Path))
    inspect((*Buffer)->getBuffer());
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
  if (Error E = Context.expandResponseFiles(Result.Args)) {
    std::string Message = toString(std::move(E));
    // Not all of LLVM's messages name the file.
    if (!StringRef(Message).contains('\''))
      Message = "malformed response file '" + FS.Current + "': " + Message;
    return createStringError(Message);
  }
  return Result;
}
