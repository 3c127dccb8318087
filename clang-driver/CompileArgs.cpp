//===- CompileArgs.cpp - Clang's arguments for compiling ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompileArgs.h"
#include "CacheKey.h"
#include "abi/Kernel.h"
#include "abi/Response.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/RandomNumberGenerator.h"
#include "llvm/TargetParser/Host.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

namespace {
class CompileArgs : Invocation {
public:
  explicit CompileArgs(const Invocation &Call) : Invocation(Call) {}

  void addCacheArgs() {
    addCacheDependencies();
    addLineMarkers();
  }
  void addPreprocessorArgs();
  void addPluginArgs();

  std::vector<std::string> take() { return std::move(Out); }

private:
  void addCacheDependencies();
  void addLineMarkers();

  void add(const Twine &Arg) { Out.push_back(Arg.str()); }
  void addForCC1(const Twine &Arg) {
    add("-Xclang");
    add(Arg);
  }
  /// A plain -mllvm would also reach the assembler, which has no plugin.
  void addForPlugin(const Twine &Option) {
    addForCC1("-mllvm");
    addForCC1("-backstop-" + Option);
  }

  std::vector<std::string> Out;
};
} // namespace

static Response responseOf(const Setting &S) {
  if (S.Trap)
    return Response::Trap;
  return S.Recover ? Response::Recover : Response::Abort;
}

std::vector<std::string> backstop::pluginOptions(const Request &R) {
  std::vector<std::string> Options;
  auto Add = [&](const Twine &Option) { Options.push_back(Option.str()); };
  for (const Setting &S : R.Enabled) {
    if (S.Info->IsAllocator)
      continue;
    Add(S.Info->name() + "=" + nameOf(responseOf(S)));
    for (auto [C, Value] : zip_equal(S.Info->Choices, S.Choices))
      Add(S.Info->name() + "-" + C.Name + "=" + Value);
    for (auto [T, Value] : zip_equal(S.Info->BoolOptions, S.BoolOptions))
      Add(S.Info->name() + "-" + T.Name + "=" + Value);
    for (auto [N, Given] : zip_equal(S.Info->Numbers, S.Numbers))
      if (std::optional<uint64_t> Value = Given ? Given : N.Default)
        Add(S.Info->name() + "-" + N.Name + "=" + Twine(*Value));
  }
  return Options;
}

static uint64_t drawNumber() {
  uint64_t Value = 0;
  if (std::error_code EC = getRandomBytes(&Value, sizeof(Value)))
    reportFatalUsageError("Backstop cannot draw a seed: " +
                          Twine(EC.message()));
  return Value;
}

/// The options for the numbers that the user has left to chance.
static std::vector<std::string> drawnOptions(const Request &R) {
  std::vector<std::string> Options;
  for (const Setting &S : R.Enabled)
    for (auto [N, Value] : zip_equal(S.Info->Numbers, S.Numbers))
      if (!Value && !N.Default)
        Options.push_back(
            formatv("{0}-{1}={2}", S.Info->name(), N.Name, drawNumber()));
  return Options;
}

void CompileArgs::addCacheDependencies() {
  if (!writesDependenciesForCcache(Args))
    return;
  for (const std::string &File : R.ConfigFiles)
    addForCC1("-fdepfile-entry=" + File);
  if (!drawnOptions(R).empty())
    addForCC1("-fdepfile-entry=" + library("Uncached.txt"));
}

void CompileArgs::addLineMarkers() {
  if (!Args.hasArg(OPT_E) || Args.hasArg(OPT_P, OPT_dM, OPT_M, OPT_MM))
    return;
  SmallVector<LineMarker> Markers;
  for (const IgnoreListFile &List : R.IgnoreLists)
    Markers.push_back(markerForFile(List.Name, List.Path));
  for (const std::string &File : R.ConfigFiles)
    Markers.push_back(markerForFile(File, File));
  if (isRunByCcache() && !drawnOptions(R).empty())
    Markers.push_back({library("random-seed"), drawNumber()});
  for (const std::string &Arg :
       lineMarkerArgs(Markers, library("LineMarkers.inc")))
    addForCC1(Arg);
}

void CompileArgs::addPreprocessorArgs() {
  for (const Setting &S : R.Enabled)
    add("-D" + S.Info->Macro);
  // Linux defines __noscs only under this sanitizer. On x86-64 it changes no
  // code, but it marks the functions that do not opt out.
  if (R.find(Mechanism::ShadowStack) &&
      predictEnvironment(Args) == Environment::Kernel) {
    addForCC1("-fsanitize=shadow-call-stack");
    addForCC1("-default-function-attr");
    addForCC1(kernel::HonoursNoSCSAttr);
  }
  // No build system can watch a pipe.
  for (const IgnoreListFile &List : R.IgnoreLists)
    if (List.Path == List.Name)
      addForCC1("-fdepfile-entry=" + List.Name);
  addCacheArgs();
}

void CompileArgs::addPluginArgs() {
  // -fplugin loads it in time for its options to be parsed.
  add("-fplugin=" + plugin());
  add("-fpass-plugin=" + plugin());
  for (const std::string &Option : pluginOptions(R))
    addForPlugin(Option);
  for (const IgnoreListFile &List : R.IgnoreLists)
    addForPlugin("ignorelist=" + List.Path);
  for (const std::string &Option : drawnOptions(R))
    addForPlugin(Option);
  if (J.Last == Stage::Link && J.Produces == Output::SharedLibrary)
    addForPlugin("shared-library");
  if (Environment Where = predictEnvironment(Args);
      Where != Environment::Hosted)
    addForPlugin(Twine("environment=") + nameOf(Where));
  // The kernel loads such a program above its heap.
  if (R.find(Mechanism::XOM) && Args.hasArg(OPT_static_pie))
    addForPlugin("xom-two-sided");

  // The plugin refuses APX unless the processor's name implies it, and LLVM may
  // not know the name of this one.
  if (Args.getLastArgValue(OPT_march_EQ) == "native" &&
      sys::getHostCPUFeatures().lookup("egpr")) {
    add("-Xarch_host");
    add("-mno-apxf");
  }

  // src: entries need the file of each function. Asking for remarks, here from
  // no pass at all, makes Clang track it without emitting debug information.
  if (!R.IgnoreLists.empty())
    add("-Rpass=^$");
}

std::vector<std::string> backstop::cacheArgs(const Invocation &Call) {
  CompileArgs Builder(Call);
  Builder.addCacheArgs();
  return Builder.take();
}

std::vector<std::string> backstop::preprocessorArgs(const Invocation &Call) {
  CompileArgs Builder(Call);
  Builder.addPreprocessorArgs();
  return Builder.take();
}

std::vector<std::string> backstop::pluginArgs(const Invocation &Call) {
  CompileArgs Builder(Call);
  Builder.addPluginArgs();
  return Builder.take();
}
