//===- ConfigFiles.cpp - Clang's configuration files ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The rules are those of "Configuration files" in Clang's user manual.
//
//===----------------------------------------------------------------------===//

#include "ConfigFiles.h"
#include "Job.h"
#include "clang/Config/config.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"
#include <cstdlib>

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

// Most builds of Clang have neither directory.
#ifndef CLANG_CONFIG_FILE_USER_DIR
#define CLANG_CONFIG_FILE_USER_DIR ""
#endif
#ifndef CLANG_CONFIG_FILE_SYSTEM_DIR
#define CLANG_CONFIG_FILE_SYSTEM_DIR ""
#endif

namespace {
class ConfigReader {
public:
  ConfigReader(const InputArgList &Args, const Clang &Compiler,
               Expansion &Command, BumpPtrAllocator &Alloc);

  /// Reads the file \p Name. Returns whether there is one.
  bool read(const Twine &Name);
  /// Reads the files that Clang loads unasked. Returns whether there are any.
  bool readDefaults(bool AsCXX);

  /// What goes before the command line, and what follows it in a link.
  SmallVector<const char *> Head, Tail;
  Error Failure = Error::success();

private:
  const InputArgList &Args;
  Expansion &Command;
  StringSaver Saver;
  SmallVector<StringRef, 3> SearchDirs;
};
} // namespace

ConfigReader::ConfigReader(const InputArgList &Args, const Clang &Compiler,
                           Expansion &Command, BumpPtrAllocator &Alloc)
    : Args(Args), Command(Command), Saver(Alloc) {
  SmallString<128> UserDir;
  sys::fs::expand_tilde(
      Args.getLastArgValue(OPT_config_user_dir_EQ, CLANG_CONFIG_FILE_USER_DIR),
      UserDir);
  SearchDirs = {Saver.save(UserDir.str()),
                Args.getLastArgValue(OPT_config_system_dir_EQ,
                                     CLANG_CONFIG_FILE_SYSTEM_DIR),
                Saver.save(Compiler.directory(Args))};
}

bool ConfigReader::read(const Twine &Name) {
  SmallString<128> Path;
  if (!cl::ExpansionContext(Saver.getAllocator(), cl::tokenizeConfigFile)
           .setSearchDirs(SearchDirs)
           .findConfigFile(Name.str(), Path))
    return false;
  Expected<Expansion> File =
      expandConfigFile(Path, SearchDirs, Saver.getAllocator());
  if (!File) {
    Failure = joinErrors(std::move(Failure), File.takeError());
    return true;
  }
  for (const char *Word : File->Args) {
    if (Word[0] == '$' && Word[1])
      Tail.push_back(Word + 1);
    else
      Head.push_back(Word);
  }
  append_range(Command.Files, File->Files);
  Command.MayHideFlag |= File->MayHideFlag;
  if (Command.Malformed.empty())
    Command.Malformed = File->Malformed;
  return true;
}

bool ConfigReader::readDefaults(bool AsCXX) {
  if (Args.hasArg(OPT_no_default_config) ||
      !StringRef(std::getenv("CLANG_NO_DEFAULT_CONFIG")).empty())
    return false;
  StringRef Program = AsCXX ? "clang++" : "clang";
  StringRef Mode = driverMode(Args).empty()    ? Program
                   : driverMode(Args) == "gcc" ? "clang"
                   : driverMode(Args) == "g++"
                       ? "clang++"
                       : Saver.save("clang-" + driverMode(Args));
  std::string Target = predictTarget(Args).str();
  if (read(Target + "-" + Mode + ".cfg") ||
      read(Target + "-" + Program + ".cfg"))
    return true;
  bool HasModeFile = read(Mode + ".cfg") || read(Program + ".cfg");
  return read(Target + ".cfg") || HasModeFile;
}

/// Clang never calls an argument from a configuration file unused.
static void appendQuietly(SmallVectorImpl<const char *> &Out,
                          ArrayRef<const char *> Words) {
  if (Words.empty())
    return;
  Out.push_back("--start-no-unused-arguments");
  append_range(Out, Words);
  Out.push_back("--end-no-unused-arguments");
}

/// Adds the inputs among \p Tail to a command that links. Clang ignores the
/// other words that start with a dollar sign.
static void appendLinkerInputs(SmallVectorImpl<const char *> &Out,
                               ArrayRef<const char *> Tail, StringSaver Saver) {
  if (Tail.empty())
    return;
  InputArgList Args = parseArgs(Out);
  if (predictJob(Args).Last != Stage::Link)
    return;
  if (const Arg *Rest = Args.getLastArg(OPT__DASH_DASH)) {
    Out.truncate(Rest->getIndex());
    for (StringRef File : Rest->getValues())
      Out.push_back(Saver.save(asInputFile(File)).begin());
  }
  InputArgList TailArgs = parseArgs(Tail);
  ArgStringList Inputs;
  for (const Arg *A : TailArgs) {
    if (A->getOption().matches(OPT_INPUT))
      Inputs.push_back("-xnone");
    else if (!A->getOption().hasFlag(LinkerInput))
      continue;
    A->render(TailArgs, Inputs);
  }
  for (const char *&Word : Inputs)
    Word = Saver.save(Word).data();
  appendQuietly(Out, Inputs);
}

Expected<Expansion> backstop::inlineConfigFiles(Expansion Command,
                                                const Clang &Compiler,
                                                bool AsCXX,
                                                BumpPtrAllocator &Alloc) {
  Command.Files.clear();
  // Clang's other entry points, such as -cc1, read no configuration.
  if (!Command.Args.empty() && StringRef(Command.Args[0]).starts_with("-cc1"))
    return Command;

  InputArgList Args = parseArgs(Command.Args);
  ConfigReader Reader(Args, Compiler, Command, Alloc);
  SmallVector<const char *, 0> Out;
  if (Reader.readDefaults(AsCXX))
    Out.push_back("--no-default-config");
  for (const Arg *A : Args.filtered(OPT_config)) {
    if (!Reader.read(A->getValue()))
      continue;
    unsigned Index = A->getIndex();
    if (StringRef(Command.Args[Index]) == "--config")
      Command.Args[Index + 1] = nullptr;
    Command.Args[Index] = nullptr;
  }
  if (Reader.Failure)
    return std::move(Reader.Failure);

  appendQuietly(Out, Reader.Head);
  copy_if(Command.Args, std::back_inserter(Out),
          [](const char *Word) { return Word; });
  appendLinkerInputs(Out, Reader.Tail, Alloc);
  Command.Args = std::move(Out);
  return Command;
}
