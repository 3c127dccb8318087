//===- Archives.cpp - What the user's archives define ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the index by hand, because LLVM's reader would bring the IR and MC
// libraries into a driver that has to start quickly.
//
//===----------------------------------------------------------------------===//

#include "Archives.h"
#include "Job.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

/// Returns the names in the index of \p Archive, each of which ends with a
/// zero. The result is empty for any other file.
static StringRef indexedNames(StringRef Archive) {
  constexpr size_t HeaderSize = 60, SizeOffset = 48, SizeDigits = 10;
  size_t Size = 0;
  if ((!Archive.consume_front("!<arch>\n") &&
       !Archive.consume_front("!<thin>\n")) ||
      Archive.substr(SizeOffset, SizeDigits).rtrim().getAsInteger(10, Size))
    return "";
  const unsigned Word = Archive.starts_with("/SYM64/") ? 8 : 4;
  if (Word == 4 && !Archive.starts_with("/ "))
    return "";
  // A count, and an offset for each name, come first.
  StringRef Index = Archive.substr(HeaderSize, Size);
  uint64_t Offset = 0;
  uint64_t Count = DataExtractor(Index, /*IsLittleEndian=*/false, Word)
                       .getUnsigned(&Offset, Word);
  return Index.substr((Count + 1) * Word);
}

static bool isReplaceableOperator(StringRef Name) {
  Name.consume_back("St11align_val_t");
  return is_contained(
      {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"}, Name);
}

static bool marksAllocatorOrCxxLibrary(StringRef Name) {
  return is_contained({"malloc", "_ZSt15get_new_handlerv", "_ZSt7nothrow"},
                      Name);
}

static bool replacesOperators(const Twine &Path) {
  // A pipe must be left unread, and a bad file is the linker's to report.
  if (!sys::fs::is_regular_file(Path))
    return false;
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return false;
  auto Names = split(indexedNames((*File)->getBuffer()), '\0');
  return any_of(Names, isReplaceableOperator) &&
         none_of(Names, marksAllocatorOrCxxLibrary);
}

bool backstop::hasOperatorsInArchive(const InputArgList &Args) {
  std::vector<std::string> Directories = Args.getAllArgValues(OPT_L);
  std::vector<std::string> Libraries = Args.getAllArgValues(OPT_l);
  std::vector<std::string> Files = Args.getAllArgValues(OPT_INPUT);
  append_range(Files, Args.getAllArgValues(OPT__DASH_DASH));
  BumpPtrAllocator Alloc;
  for (StringRef Word : linkerArgs(Args, Alloc)) {
    auto &List = Word.consume_front("-L")   ? Directories
                 : Word.consume_front("-l") ? Libraries
                                            : Files;
    List.emplace_back(Word);
  }
  const std::string Path = sys::Process::GetEnv("LIBRARY_PATH").value_or("");
  for (StringRef Directory : split(Path, ':'))
    Directories.emplace_back(Directory);

  // It does no harm to count an archive that the linker passes over.
  for (StringRef Name : Libraries)
    for (StringRef Directory : Directories)
      Files.push_back(Name.starts_with(":")
                          ? (Directory + "/" + Name.drop_front()).str()
                          : (Directory + "/lib" + Name + ".a").str());
  return any_of(Files, replacesOperators);
}
