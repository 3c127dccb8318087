//===- Linker.cpp - Which linker Clang will run ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The name of the file behind any symbolic links usually tells. Where it does
// not, the linker is asked.
//
//===----------------------------------------------------------------------===//

#include "Linker.h"
#include "clang/Config/config.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <cstdlib>

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

/// Takes a flavour or the name of a program.
static std::optional<Linker> identifyByName(StringRef Name) {
  Name.consume_front("ld.");
  if (Name == "lld" || Name == "lld-" + std::to_string(LLVM_VERSION_MAJOR))
    return Linker::LLD;
  if (Name.starts_with("lld"))
    return Linker::OtherLLD;
  if (Name.ends_with("bfd"))
    return Linker::GNU;
  if (Name.ends_with("gold") || Name == "mold")
    return Linker::Other;
  return std::nullopt;
}

static Linker identifyProgram(StringRef Path) {
  SmallString<128> Resolved;
  if (sys::fs::real_path(Path, Resolved))
    Resolved = Path;
  // Every version of lld is installed under the same name.
  if (std::optional<Linker> Named =
          identifyByName(sys::path::filename(Resolved));
      Named && *Named != Linker::LLD)
    return *Named;

  std::string Text = ask({Path, "--version"});
  StringRef Banner = Text;
  if (Banner.contains("LLD " + std::to_string(LLVM_VERSION_MAJOR) + "."))
    return Linker::LLD;
  if (Banner.contains("LLD "))
    return Linker::OtherLLD;
  // Clang reports a linker that does not run.
  return Banner.empty() || Banner.starts_with("GNU ld") ? Linker::GNU
                                                        : Linker::Other;
}

/// Has Clang search for the program \p Name.
static std::string askForProgram(const InputArgList &Args, StringRef ClangPath,
                                 StringRef Name) {
  ArgStringList Options;
  for (const Arg *A : Args.filtered(
           OPT_B, OPT_target, OPT_m64, OPT__sysroot_EQ, OPT_gcc_toolchain,
           OPT_gcc_install_dir_EQ, OPT_gcc_triple_EQ, OPT_ccc_install_dir,
           OPT_canonical_prefixes, OPT_no_canonical_prefixes,
           OPT_no_default_config))
    A->render(Args, Options);
  std::string Question = ("-print-prog-name=" + Name).str();
  SmallVector<StringRef> Command = {ClangPath, Question};
  append_range(Command, Options);
  return ask(Command);
}

/// Starting Clang takes as long as a small link. So where the answer only tells
/// the kind of linker, this looks in the usual places itself. It leaves out the
/// GCC installation, whose linker is GNU's.
static std::string findProgram(const InputArgList &Args, const Clang &Compiler,
                               const Request &R, const Job &J,
                               const std::string &Name) {
  if (StringRef(Name).contains('/'))
    return Name;
  if (wrapsLinker(R, J) || Args.hasArg(OPT_B) || std::getenv("COMPILER_PATH"))
    return askForProgram(Args, J.ClangPath, Name);

  StringRef Target =
      Args.getLastArgValue(OPT_target, LLVM_DEFAULT_TARGET_TRIPLE);
  for (const std::string &Each : {(Target + "-" + Name).str(), Name}) {
    if (auto Path = sys::findProgramByName(Each, {Compiler.directory(Args)}))
      return *Path;
    if (auto Path = sys::findProgramByName(Each))
      return *Path;
  }
  return Name;
}

bool backstop::checksResolvers(const Request &R, const Job &J) {
  return R.find(Mechanism::ShadowStack) && J.Produces == Output::Executable &&
         J.MayHaveLibraries;
}

bool backstop::wrapsLinker(const Request &R, const Job &J) {
  return R.find(Mechanism::SplitStack) || J.mayHideExports() ||
         checksResolvers(R, J);
}

void backstop::chooseLinker(const InputArgList &Args, const Clang &Compiler,
                            const Request &R, Job &J) {
  J.ClangPath = Compiler.command(/*AsCXX=*/false).front();
  if (R.needsPlugin() && J.switchesToLLD()) {
    J.LinkerPath = findProgram(Args, Compiler, R, J, "ld.lld");
    J.LinksWith = Linker::LLD;
    return;
  }
  std::string Name =
      J.LinkerFlag ? J.LinkerFlag->getValue() : CLANG_DEFAULT_LINKER;
  if (J.LinkerFlag)
    J.LinkerDescription =
        "the linker chosen by '" + J.LinkerFlag->getAsString(Args) + "'";
  std::optional<Linker> Named = identifyByName(Name);

  if (Name.empty())
    Name = "ld";
  else if (Name != "ld" && Name[0] != '/' && !Args.hasArg(OPT_ld_path_EQ))
    Name.insert(0, "ld.");
  J.LinkerPath = findProgram(Args, Compiler, R, J, Name);
  J.LinksWith = Named && J.LinkerFlag ? *Named : identifyProgram(J.LinkerPath);
  if (!J.LinkerFlag)
    J.LinkerDescription = "the default linker, '" + J.LinkerPath + "',";
}
