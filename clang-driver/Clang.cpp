//===- Clang.cpp - Finding the real Clang ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starting Clang costs many times what the driver does, so its version is
// read from the layout of its installation where possible.
//
//===----------------------------------------------------------------------===//

#include "Clang.h"
#include "Flags.h"
#include "MemoryFile.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace backstop;
using namespace llvm;

Expected<Clang> Clang::find(StringRef Chosen, StringRef Self) {
  StringRef Path = Chosen.empty() ? BACKSTOP_CLANG : Chosen;
  auto Unusable = [&](const Twine &Why) {
    return createStringError("cannot run Clang at '" + Path + "': " + Why +
                             "; install Clang " + Twine(LLVM_VERSION_MAJOR) +
                             " or name it with " + ClangFlag + "PATH");
  };
  if (std::error_code EC = sys::fs::access(Path, sys::fs::AccessMode::Execute))
    return Unusable(EC.message());
  if (sys::fs::equivalent(Path, Self))
    return Unusable("that is Backstop's own driver");
  return Clang(Path);
}

std::string Clang::sibling(const Twine &Name) const {
  SmallString<128> Result;
  if (sys::fs::real_path(Path, Result))
    Result = Path;
  sys::path::remove_filename(Result);
  sys::path::append(Result, Name);
  return std::string(Result);
}

std::string Clang::directory(const opt::InputArgList &Args) const {
  using namespace clang::options;
  bool FollowsLinks =
      Args.hasFlag(OPT_canonical_prefixes, OPT_no_canonical_prefixes, true);
  return sys::path::parent_path(FollowsLinks ? sibling("clang") : Path).str();
}

std::string backstop::ask(ArrayRef<StringRef> Command) {
  std::optional<std::string> Log = expectedToOptional(createMemoryFile());
  if (!Log)
    return "";
  sys::ExecuteAndWait(Command.front(), Command, std::nullopt,
                      {StringRef(), *Log, StringRef()});
  auto Text = MemoryBuffer::getFile(*Log);
  return Text ? (*Text)->getBuffer().split('\n').first.str() : "";
}

Error Clang::checkVersion() const {
  // LLVM installs the program as clang-MAJOR, with links to it. The resource
  // directory proves less: /usr/lib/clang holds those of several versions.
  std::string Major = std::to_string(LLVM_VERSION_MAJOR);
  if (sys::fs::equivalent(Path, sibling("clang-" + Major)))
    return Error::success();

  std::string Banner = ask({Path, "--version"});
  if (StringRef(Banner).contains("clang version " + Major + "."))
    return Error::success();
  return createStringError(
      "Backstop needs Clang " + Major + ", but '" + Path + "' reports " +
      (Banner.empty() ? "no version" : "'" + Banner + "'"));
}

std::vector<std::string> Clang::command(bool AsCXX) const {
  if (!AsCXX)
    return {Path};
  // Under its usual name, its messages and configuration files are the usual.
  std::string CXX = sibling("clang++");
  if (sys::fs::equivalent(Path, CXX))
    return {CXX};
  return {Path, "--driver-mode=g++"};
}
