//===- Job.cpp - What Clang will do with a command line -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows the decisions of clang::driver::Driver, which is not linked in
// because it would bring most of LLVM and its start-up time along.
//
//===----------------------------------------------------------------------===//

#include "Job.h"
#include "ResponseFiles.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

/// A header is precompiled, and takes no part in a link.
static bool isHeader(StringRef Input, StringRef Language) {
  if (Language != "none")
    return Language.contains("header");
  return is_contained({".h", ".H", ".hh", ".hpp", ".hxx", ".iih"},
                      sys::path::extension(Input));
}

/// The stage that the inputs reach unless a flag stops them earlier.
static Stage stageOfInputs(const InputArgList &Args) {
  Stage Last = Stage::Query;
  StringRef Language = "none";
  for (const Arg *A : Args) {
    const Option &O = A->getOption();
    if (O.hasFlag(LinkerInput))
      return Stage::Link;
    if (O.matches(OPT_x))
      Language = A->getValue();
    if (!O.matches(OPT_INPUT) && !O.matches(OPT__DASH_DASH))
      continue;
    for (StringRef Input : A->getValues()) {
      if (!isHeader(Input, Language))
        return Stage::Link;
      Last = Stage::Compile;
    }
  }
  return Last;
}

static Stage stageOfFlags(const InputArgList &Args) {
  if (driverMode(Args) == "cpp" ||
      Args.hasArg(OPT_E, OPT_M, OPT_MM, OPT_fsyntax_only))
    return Stage::Frontend;
  if (Args.hasArg(OPT_c, OPT_S, OPT__precompile, OPT__analyze, OPT_emit_ast,
                  OPT_emit_cir, OPT_emit_static_lib, OPT_extract_api,
                  OPT_fmodule_header, OPT_fmodule_header_EQ,
                  OPT_module_file_info, OPT_verify_pch, OPT_rewrite_objc,
                  OPT_rewrite_legacy_objc, OPT_print_supported_cpus,
                  OPT_print_enabled_extensions))
    return Stage::Compile;
  return Stage::Link;
}

SmallVector<const char *> backstop::linkerArgs(const InputArgList &Args,
                                               BumpPtrAllocator &Alloc) {
  SmallVector<const char *> Result;
  for (const Arg *A : Args.filtered(OPT_Wl_COMMA, OPT_Xlinker))
    for (const char *Value : A->getValues()) {
      // A pipe must be left unread, and a bad file is the linker's to report.
      if (Value[0] != '@' || !sys::fs::is_regular_file(Value + 1))
        Result.push_back(Value);
      else if (auto E = expectedToOptional(expandResponseFiles(Value, Alloc)))
        Result.append(E->Args);
    }
  return Result;
}

static Output predictOutput(const InputArgList &Args,
                            ArrayRef<const char *> LinkerArgs) {
  // Linkers take one dash or two.
  auto LinkerGets = [&](std::initializer_list<StringRef> Names) {
    return any_of(LinkerArgs, [&](StringRef Flag) {
      return Flag.starts_with("-") && is_contained(Names, Flag.ltrim('-'));
    });
  };
  if (Args.hasArg(OPT_r) || LinkerGets({"r", "i", "Ur", "relocatable"}))
    return Output::Relocatable;
  if (Args.hasArg(OPT_shared) || LinkerGets({"shared", "Bshareable"}))
    return Output::SharedLibrary;
  if (Args.hasArg(OPT_static, OPT_static_pie))
    return Output::StaticExecutable;
  return Output::Executable;
}

InputArgList backstop::parseArgs(ArrayRef<const char *> Words,
                                 bool *IsIncomplete) {
  unsigned MissingIndex = 0;
  unsigned MissingCount = 0;
  InputArgList Args = clang::getDriverOptTable().ParseArgs(
      Words, MissingIndex, MissingCount, Visibility(ClangOption));
  if (IsIncomplete)
    *IsIncomplete = MissingCount;
  return Args;
}

Triple backstop::predictTarget(const InputArgList &Args) {
  Triple Target(Triple::normalize(
      Args.getLastArgValue(OPT_target, LLVM_DEFAULT_TARGET_TRIPLE)));
  const Arg *Width = Args.getLastArg(OPT_m64, OPT_mx32, OPT_m32, OPT_m16);
  if (!Width || !Target.isX86())
    return Target;
  bool IsX32 = Width->getOption().matches(OPT_mx32);
  if (IsX32 || Target.isX32())
    Target.setEnvironment(IsX32 ? Triple::GNUX32 : Triple::GNU);
  return IsX32 || Width->getOption().matches(OPT_m64)
             ? Target.get64BitArchVariant()
             : Target.get32BitArchVariant();
}

std::string backstop::asInputFile(StringRef File) {
  return ((File.starts_with("-") && File != "-" ? "./" : "") + File).str();
}

Environment backstop::predictEnvironment(const InputArgList &Args) {
  if (Args.getLastArgValue(OPT_mcmodel_EQ) == "kernel")
    return Environment::Kernel;
  return Args.hasFlag(OPT_ffreestanding, OPT_fhosted, false)
             ? Environment::Freestanding
             : Environment::Hosted;
}

StringRef backstop::driverMode(const InputArgList &Args) {
  return Args.getLastArgValue(OPT_driver_mode);
}

/// Whether the input \p File is text that the linker may take for a script.
static bool isScript(StringRef File) {
  if (is_contained({".o", ".a", ".c", ".cc", ".cpp", ".cxx", ".s", ".S"},
                   sys::path::extension(File)) ||
      !sys::fs::is_regular_file(File))
    return false;
  auto Contents = MemoryBuffer::getFile(File, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  return Contents && !(*Contents)->getBuffer().contains('\0');
}

/// Whether the linker's argument \p Word may name a shared library that is no
/// part of glibc.
static bool mayBeLibrary(StringRef Word) {
  if (Word.consume_front("-l"))
    return !is_contained({"c", "dl", "m", "pthread", "rt"}, Word);
  return Word.ends_with(".so") || Word.contains(".so.");
}

Job backstop::predictJob(const InputArgList &Args) {
  Job J;
  J.Last = std::min(stageOfInputs(Args), stageOfFlags(Args));
  if (J.Last != Stage::Link)
    return J;
  BumpPtrAllocator Alloc;
  SmallVector<const char *> LinkerArgs = linkerArgs(Args, Alloc);
  J.Produces = predictOutput(Args, LinkerArgs);
  auto LinkerGets = [&](StringRef Name) {
    return any_of(LinkerArgs, [&](StringRef Flag) {
      return Flag.starts_with("-") && Flag.ltrim('-').split('=').first == Name;
    });
  };
  J.ExcludesLibraries = LinkerGets("exclude-libs");
  J.HasLinkerScript =
      Args.hasArg(OPT_T) || LinkerGets("script") ||
      LinkerGets("default-script") || LinkerGets("dT") ||
      any_of(LinkerArgs, [](StringRef Flag) { return Flag.starts_with("-T"); });
  J.MayHaveVersions = LinkerGets("version-script") || J.HasLinkerScript ||
                      any_of(LinkerArgs, isScript) ||
                      any_of(Args.filtered(OPT_INPUT), [](const Arg *A) {
                        return isScript(A->getValue());
                      });
  J.MayHaveLibraries =
      any_of(LinkerArgs, mayBeLibrary) ||
      any_of(Args.filtered(OPT_INPUT, OPT_l), [](const Arg *A) {
        return mayBeLibrary((A->getOption().matches(OPT_l) ? "-l" : "") +
                            std::string(A->getValue()));
      });

  if (Args.hasFlag(OPT_flto_EQ, OPT_fno_lto, false))
    J.LTOFlag = Args.getLastArg(OPT_flto_EQ);

  J.LinkerFlag = Args.getLastArg(OPT_ld_path_EQ);
  if (!J.LinkerFlag && !Args.getLastArgValue(OPT_fuse_ld_EQ).empty())
    J.LinkerFlag = Args.getLastArg(OPT_fuse_ld_EQ);
  return J;
}
