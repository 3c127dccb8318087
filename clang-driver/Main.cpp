//===- Main.cpp - backstop-clang ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A drop-in compiler: it turns Backstop's flags into Clang's and then becomes
// Clang. A command without any of them is handed over untouched.
//
// The name that it is called by selects clang, clang++ or clang-scan-deps.
//
//===----------------------------------------------------------------------===//

#include "CacheKey.h"
#include "Clang.h"
#include "Compatibility.h"
#include "ConfigFiles.h"
#include "Distcc.h"
#include "Execute.h"
#include "Help.h"
#include "IgnoreLists.h"
#include "Linker.h"
#include "ResponseFiles.h"
#include "Translation.h"
#include "Version.h"
#include "Warnings.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;

namespace {
enum class Task { Compile, PrintHelp, PrintVersion, PrintMarkdown, PrintRoff };

/// What to do about one compiler command.
struct Plan {
  Task What;
  Clang Compiler;
  std::vector<std::string> Command;
};
} // namespace

static Task chooseTask(const opt::InputArgList &Args, const Request &R) {
  if (!R.Reference.empty())
    return R.Reference == "roff" ? Task::PrintRoff : Task::PrintMarkdown;
  if (Args.hasArg(OPT_help, OPT__help_hidden))
    return Task::PrintHelp;
  return Args.hasArg(OPT__version) ? Task::PrintVersion : Task::Compile;
}

/// Returns \p Words with the contents of response and configuration files.
static Expected<Expansion> expand(ArrayRef<const char *> Words, bool AsCXX,
                                  StringRef Self, BumpPtrAllocator &Alloc) {
  Expected<Expansion> Expanded = expandResponseFiles(Words, Alloc);
  if (!Expanded)
    return Expanded;
  // The choice of Clang decides where configuration files are looked for.
  Expected<Request> R = parseRequest(parseArgs(Expanded->Args), Expanded->Args);
  if (!R)
    return R.takeError();
  Expected<Clang> Compiler = Clang::find(R->Clang, Self);
  if (!Compiler)
    return Compiler.takeError();
  return inlineConfigFiles(std::move(*Expanded), *Compiler, AsCXX, Alloc);
}

/// Does all that can fail before Clang runs a job for which \p R asks.
static Error prepare(const opt::InputArgList &Args, const Clang &Compiler,
                     const Warnings &Warn, Request &R, Job &J) {
  if (Error E = receiveNoteFromClient(Args, R))
    return E;
  if (J.Last == Stage::Link && (R.needsPlugin() || wrapsLinker(R, J)))
    chooseLinker(Args, Compiler, R, J);
  Error All =
      joinErrors(Compiler.checkVersion(), checkCompatibility(Args, R, J));
  if (Error E = joinErrors(std::move(All), prepareIgnoreLists(R, Warn)))
    return E;
  return sendNoteToWorker(Args, R);
}

/// \p Argv is a compiler command, starting with the compiler's name. Clang will
/// go no further than \p Limit.
static Expected<Plan> makePlan(ArrayRef<const char *> Argv, StringRef Self,
                               Stage Limit) {
  StringRef Name = sys::path::filename(Argv.front());
  bool AsCXX = Name.contains("++");
  BumpPtrAllocator Alloc;
  Expected<Expansion> Expanded = expand(Argv.drop_front(), AsCXX, Self, Alloc);
  if (!Expanded)
    return Expanded.takeError();

  bool IsIncomplete = false;
  opt::InputArgList Args =
      parseArgs(unwrapHostArgs(Expanded->Args), &IsIncomplete);
  Expected<Request> R = parseRequest(Args, Expanded->Args);
  if (!R)
    return R.takeError();
  if (!Expanded->Malformed.empty() && (R->HasOwnFlags || Expanded->MayHideFlag))
    return createStringError(Expanded->Malformed);
  // An edit could turn a mechanism on, and the cache would not notice.
  if (!R->Enabled.empty() || (Args.hasArg(OPT_E) && isRunByCcache()) ||
      writesDependenciesForCcache(Args))
    R->ConfigFiles = Expanded->Files;

  Expected<Clang> Compiler = Clang::find(R->Clang, Self);
  if (!Compiler)
    return Compiler.takeError();
  Plan P{chooseTask(Args, *R), *Compiler, Compiler->command(AsCXX)};
  if (!R->HasOwnFlags && !Expanded->DrainedPipe && R->ConfigFiles.empty()) {
    append_range(P.Command, Argv.drop_front());
    return P;
  }

  Warnings Warn(Args, Name);
  if (Error E = Warn.checkUnusedOptions(*R))
    return E;
  // If the last option lacks its value, add nothing that could become one.
  Job J = IsIncomplete || R->Enabled.empty() ? Job() : predictJob(Args);
  J.Last = std::min(J.Last, Limit);
  if (J.Last != Stage::Query)
    if (Error E = prepare(Args, *Compiler, Warn, *R, J))
      return E;
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Self));
  append_range(P.Command, translate({Args, *R, J, Prefix}));
  return P;
}

/// Lets Clang print its part of an answer. Build systems take the first version
/// that they see for the compiler's, so Backstop's part comes after.
static Error letClangAnswer(ArrayRef<std::string> Command) {
  if (sys::ExecuteAndWait(Command.front(), SmallVector<StringRef>(Command)))
    return createStringError("'" + Command.front() + "' failed");
  return Error::success();
}

static Error runCompiler(ArrayRef<const char *> Argv, StringRef Self) {
  Expected<Plan> P = makePlan(Argv, Self, Stage::Link);
  if (!P)
    return P.takeError();
  switch (P->What) {
  case Task::Compile:
    return execute(P->Command);
  case Task::PrintHelp:
    if (Error E = letClangAnswer(P->Command))
      return E;
    printHelp(outs());
    return Error::success();
  case Task::PrintVersion:
    if (Error E = letClangAnswer(P->Command))
      return E;
    outs() << version() << '\n';
    return Error::success();
  case Task::PrintMarkdown:
    printMarkdown(outs());
    return Error::success();
  case Task::PrintRoff:
    printRoff(outs());
    return Error::success();
  }
  llvm_unreachable("every task is handled");
}

/// clang-scan-deps does not run the compiler command that follows its "--". It
/// parses it, and would reject Backstop's flags.
static Error runScanDeps(ArrayRef<const char *> Argv, StringRef Self) {
  const auto *Separator = find(Argv, StringRef("--"));
  std::vector<std::string> Command(Argv.begin(), Separator);
  if (Argv.end() - Separator < 2) {
    Expected<Clang> Compiler = Clang::find("", Self);
    if (!Compiler)
      return Compiler.takeError();
    Command.front() = Compiler->sibling("clang-scan-deps");
    return execute(Command);
  }
  Expected<Plan> P =
      makePlan({Separator + 1, Argv.end()}, Self, Stage::Frontend);
  if (!P)
    return P.takeError();
  Command.front() = P->Compiler.sibling("clang-scan-deps");
  Command.emplace_back("--");
  append_range(Command, P->Command);
  return execute(Command);
}

int main(int Argc, const char **Argv) {
  ArrayRef<const char *> Command(Argv, Argc);
  StringRef Name = sys::path::filename(Command.front());
  std::string Self = sys::fs::getMainExecutable(
      Command.front(), reinterpret_cast<void *>(&runCompiler));
  Error Failure = Name.contains("scan-deps") ? runScanDeps(Command, Self)
                                             : runCompiler(Command, Self);
  if (!Failure)
    return 0;
  handleAllErrors(std::move(Failure), [&](const ErrorInfoBase &E) {
    WithColor::error(errs(), Name) << E.message() << '\n';
  });
  return 1;
}
