//===- Distcc.cpp - Compiles that are split over two machines -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The note is a few lines of "#pragma backstop KEY VALUE", with each value in
// hexadecimal, so that no byte of a path or a list means anything to Clang.
//
//===----------------------------------------------------------------------===//

#include "Distcc.h"
#include "CompileArgs.h"
#include "IgnoreLists.h"
#include "Version.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

static constexpr StringLiteral Opening = "#ifndef __BACKSTOP_WORKER";
static constexpr StringLiteral Acceptance = "-D__BACKSTOP_WORKER";
static constexpr StringLiteral Field = "#pragma backstop ";

namespace {
struct Note {
  std::string Version;
  std::string Options;
  std::string Directory;
  /// The text of each ignore list.
  std::vector<std::string> Lists;
};
} // namespace

/// A wrapper on the worker could make these differ.
static std::string describeOptions(const Request &R) {
  std::string Text = join(pluginOptions(R), " ");
  for (const IgnoreListFile &List : R.IgnoreLists)
    Text += " ignorelist=" + List.Name;
  return Text;
}

static void print(raw_ostream &OS, const Note &N, StringRef Source) {
  // Clang takes the module's name from the first line.
  OS << "# 1 \"";
  OS.write_escaped(Source) << "\"\n" << Opening << '\n';
  OS << "#error this file is to be protected, which only backstop-clang can "
        "do\n";
  auto Print = [&](StringRef Key, StringRef Value) {
    OS << Field << Key << ' ' << toHex(Value) << '\n';
  };
  Print("version", N.Version);
  Print("options", N.Options);
  Print("directory", N.Directory);
  for (const std::string &List : N.Lists)
    Print("ignorelist", List);
  OS << "#endif\n";
}

static std::optional<Note> parse(StringRef Text) {
  auto NextLine = [&] {
    auto [Line, Rest] = Text.split('\n');
    Text = Rest;
    return Line;
  };
  NextLine();
  if (NextLine() != Opening)
    return std::nullopt;
  NextLine();
  Note N;
  for (StringRef Line; (Line = NextLine()).consume_front(Field);) {
    auto [Key, Digits] = Line.split(' ');
    std::string Value;
    if (!tryGetFromHex(Digits, Value))
      return std::nullopt;
    if (Key == "version")
      N.Version = Value;
    else if (Key == "options")
      N.Options = Value;
    else if (Key == "directory")
      N.Directory = Value;
    else if (Key == "ignorelist")
      N.Lists.push_back(Value);
  }
  return N;
}

static bool isClient(const InputArgList &Args) {
  SmallString<128> Output;
  return Args.hasArg(OPT_E) && !Args.hasArg(OPT_o) &&
         !sys::fs::real_path("/proc/self/fd/1", Output) &&
         sys::path::filename(Output).starts_with("distcc_") &&
         is_contained({".i", ".ii", ".mi", ".mii"},
                      sys::path::extension(Output));
}

/// The name is "distccd_", eight hexadecimal digits and ".o".
static bool isWorker(const InputArgList &Args) {
  StringRef Name = sys::path::filename(Args.getLastArgValue(OPT_o));
  return Name.consume_front("distccd_") && Name.consume_back(".o") &&
         Name.size() == 8 && all_of(Name, isHexDigit);
}

Error backstop::sendNoteToWorker(const InputArgList &Args, const Request &R) {
  if (!R.needsPlugin() || !isClient(Args))
    return Error::success();
  SmallString<128> Directory;
  if (std::error_code EC = sys::fs::current_path(Directory))
    return createFileError(".", EC);
  Note N{version(), describeOptions(R), std::string(Directory), {}};
  for (const IgnoreListFile &List : R.IgnoreLists) {
    auto File = MemoryBuffer::getFile(List.Path);
    if (!File)
      return createFileError(List.Name, File.getError());
    N.Lists.emplace_back((*File)->getBuffer());
  }
  print(outs(), N, Args.getLastArgValue(OPT_INPUT));
  outs().flush();
  return Error::success();
}

static Error useClientsLists(const Note &N, Request &R) {
  for (auto [List, Text] : zip(R.IgnoreLists, N.Lists))
    if (Error E = replaceIgnoreList(R, List, Text))
      return E;
  return Error::success();
}

/// Under "-x c" Clang would name the module after distcc's temporary file, and
/// both ignore lists and seeds go by that name.
static void treatAsPreprocessed(const InputArgList &Args, Request &R) {
  if (!Args.hasArg(OPT_x))
    return;
  StringRef Language = Args.getLastArgValue(OPT_x);
  if (!is_contained({"c", "c++", "objective-c", "objective-c++"}, Language))
    return;
  std::string Type = Language == "c" ? "" : (Language + "-").str();
  R.ClangArgs.insert(find(R.ClangArgs, Args.getLastArgValue(OPT_INPUT)),
                     "-x" + Type + "cpp-output");
}

Error backstop::receiveNoteFromClient(const InputArgList &Args, Request &R) {
  if (!R.needsPlugin() || !isWorker(Args))
    return Error::success();
  auto File = MemoryBuffer::getFile(Args.getLastArgValue(OPT_INPUT));
  std::optional<Note> N = File ? parse((*File)->getBuffer()) : std::nullopt;
  if (!N)
    return createStringError(
        "this distcc worker cannot tell which Backstop the client has, because "
        "the client's backstop-clang did not preprocess the file; pump mode is "
        "not supported");
  if (N->Version != version())
    return createStringError("this distcc worker has " + version() +
                             ", but the client has " + N->Version +
                             "; install the same build on both");
  if (N->Options != describeOptions(R))
    return createStringError(
        "this distcc worker was given other options than the client: '" +
        describeOptions(R) + "' for '" + N->Options + "'");
  treatAsPreprocessed(Args, R);
  R.ClangArgs.insert(
      R.ClangArgs.begin(),
      {"-Xclang", Acceptance.str(), "-fdebug-compilation-dir=" + N->Directory});
  return useClientsLists(*N, R);
}
