//===- Request.cpp - The shadow stack's settings in the IR ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Request.h"
#include "Support/Environment.h"
#include "abi/Kernel.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

static constexpr StringLiteral RequestFlag = "backstop.shadowstack";
static constexpr StringLiteral LibraryFlag = "backstop.shadowstack.library";
static constexpr StringLiteral TrapFlag = "backstop.shadowstack.trap";
static constexpr StringLiteral ResponseAttr = "backstop-shadowstack";
static constexpr StringLiteral OptOutAttr = "backstop-shadowstack-opt-out";

static ResponseOption Requested("backstop-shadowstack",
                                "Protect return addresses");

static cl::opt<bool>
    Elide("backstop-shadowstack-elide", cl::init(true),
          cl::desc("Leave out the checks that are provably needless"));

static cl::opt<bool> Zero("backstop-shadowstack-zero",
                          cl::desc("Clear expired parallel slots"));

namespace {
enum class Choice { Default, Other };

/// An option with two named values.
struct ChoiceOption : cl::opt<Choice> {
  ChoiceOption(StringRef Option, StringRef Help, StringRef Default,
               StringRef Other)
      : opt(Option, cl::desc(Help),
            cl::values(clEnumValN(Choice::Default, Default, "The default"),
                       clEnumValN(Choice::Other, Other, ""))) {}
  bool isOther() const { return getValue() == Choice::Other; }
};

/// How a setting is kept in the IR: as an attribute of the functions that have
/// it, and as a module flag for those that have no attributes.
struct Variant {
  bool Settings::*Which;
  StringLiteral Attribute;
  StringLiteral Flag;
};
} // namespace

static ChoiceOption Layout("backstop-shadowstack-layout",
                           "Where return addresses are kept", "parallel",
                           "traditional");
static ChoiceOption Epilogue("backstop-shadowstack-epilogue",
                             "What is done with the saved address", "check",
                             "overwrite");
static ChoiceOption Return("backstop-shadowstack-return",
                           "How functions return", "ret", "jump");
static ChoiceOption Save("backstop-shadowstack-save",
                         "Where the return address is taken", "prologue",
                         "call-site");

#define VARIANT(Member, Suffix)                                                \
  {&Settings::Member, "backstop-shadowstack-" Suffix,                          \
   "backstop.shadowstack." Suffix}
static constexpr Variant Variants[] = {
    VARIANT(NoElide, "no-elide"),    VARIANT(Traditional, "traditional"),
    VARIANT(Overwrite, "overwrite"), VARIANT(Jump, "jump"),
    VARIANT(CallSite, "call-site"),  VARIANT(Zero, "zero")};
#undef VARIANT

static Settings settingsFromOptions() {
  Settings Result;
  Result.NoElide = !Elide;
  Result.Traditional = Layout.isOther();
  Result.Overwrite = Epilogue.isOther();
  Result.Jump = Return.isOther();
  Result.CallSite = Save.isOther();
  Result.Zero = Zero;
  return Result;
}

bool shadowstack::recordRequest(Module &M) {
  if (!Requested.getNumOccurrences())
    return false;
  setFlag(M, RequestFlag);
  if (isForSharedLibrary())
    setFlag(M, LibraryFlag);
  if (Requested == Response::Trap)
    setFlag(M, TrapFlag);
  Settings Wanted = settingsFromOptions();
  for (const Variant &D : Variants)
    if (Wanted.*D.Which)
      setFlag(M, D.Flag);

  OptOutFinder Finder(M, Name);
  for (Function &F : M) {
    // Bitcode that is compiled again keeps the settings that it has.
    if (F.isDeclaration() || F.hasFnAttribute(ResponseAttr))
      continue;
    writeEnum(F, ResponseAttr, ResponseNames, Requested.getValue());
    for (const Variant &D : Variants)
      if (Wanted.*D.Which)
        F.addFnAttr(D.Attribute);
    recordOptOut(F, OptOutAttr, Finder);
  }
  return true;
}

bool shadowstack::isRequested(const Module &M) {
  return M.getModuleFlag(RequestFlag);
}

bool shadowstack::isLibraryCode(const Module &M) {
  return M.getModuleFlag(LibraryFlag) || isFitForSharedLibrary(M);
}

Settings shadowstack::settingsOf(const Function &F) {
  Settings Result;
  const Module &M = *F.getParent();
  auto Own = readEnum<Response>(F, ResponseAttr, ResponseNames);
  if (Own)
    Result.OnMismatch = *Own;
  else if (M.getModuleFlag(TrapFlag))
    Result.OnMismatch = Response::Trap;
  for (const Variant &D : Variants)
    Result.*D.Which = Own ? F.hasFnAttribute(D.Attribute)
                          : M.getModuleFlag(D.Flag) != nullptr;
  Result.InKernel = hasCodeFor(M, Environment::Kernel);
  Result.Excluded = readOptOut(F, OptOutAttr);
  if (!Result.Excluded && F.hasFnAttribute(kernel::HonoursNoSCSAttr) &&
      !F.hasFnAttribute(Attribute::ShadowCallStack))
    Result.Excluded = OptOut::Attribute;
  return Result;
}

bool shadowstack::anyFunctionHas(const Module &M, bool Settings::*Which,
                                 bool Value) {
  return any_of(M, [&](const Function &F) {
    return !F.isDeclaration() && settingsOf(F).*Which == Value;
  });
}
