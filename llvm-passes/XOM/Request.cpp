//===- Request.cpp - Execute-only code's settings in the IR ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/Request.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;
using ranges::Level;

static constexpr StringLiteral RequestFlag = "backstop.xom";
static constexpr StringLiteral ChecksFlag = "backstop.xom.checks";
static constexpr StringLiteral KeysFlag = "backstop.xom.keys";
static constexpr StringLiteral TrapFlag = "backstop.xom.trap";
static constexpr StringLiteral AbortFlag = "backstop.xom.abort";
static constexpr StringLiteral TwoSidedFlag = "backstop.xom.two-sided";

static constexpr StringLiteral ResponseAttr = "backstop-xom";
static constexpr StringLiteral EnforceAttr = "backstop-xom-enforce";
static constexpr StringLiteral LevelAttr = "backstop-xom-opt";
static constexpr StringLiteral OptOutAttr = "backstop-xom-opt-out";

static constexpr StringLiteral LevelNames[] = {"0", "1", "2", "3"};

static ResponseOption Requested("backstop-xom", "Make the code unreadable");

static cl::opt<Enforcement> Enforce(
    "backstop-xom-enforce", cl::desc("What keeps reads out of the code"),
    cl::values(clEnumValN(Enforcement::Both, "both", "The default"),
               clEnumValN(Enforcement::Checks, "checks", "Range checks"),
               clEnumValN(Enforcement::Keys, "pkeys", "Protection keys")));

static cl::opt<Level>
    Effort("backstop-xom-opt", cl::desc("How far range checks are optimised"),
           cl::init(Level::Full),
           cl::values(clEnumValN(Level::Basic, "0", "Not at all"),
                      clEnumValN(Level::SaveLiveFlags, "1", "Fewer flag saves"),
                      clEnumValN(Level::CompareBase, "2", "Fewer leas"),
                      clEnumValN(Level::Full, "3", "Fewer checks")));

static cl::opt<bool>
    TwoSided("backstop-xom-two-sided",
             cl::desc("Expect data below the code, as in a static PIE"));

static void setFlags(Module &M) {
  std::pair<StringRef, bool> Flags[] = {
      {RequestFlag, true},
      {ChecksFlag, Enforce != Enforcement::Keys},
      {KeysFlag, Enforce != Enforcement::Checks},
      {TrapFlag, Requested == Response::Trap},
      {AbortFlag, Requested == Response::Abort},
      {TwoSidedFlag, TwoSided || isForSharedLibrary()}};
  for (auto [Flag, IsSet] : Flags)
    if (IsSet)
      setFlag(M, Flag);
}

bool xom::recordRequest(Module &M) {
  if (!Requested.getNumOccurrences())
    return false;
  setFlags(M);
  OptOutFinder Finder(M, Name);
  SmallVector<GlobalValue *> Pinned;
  for (Function &F : M) {
    // Bitcode that is compiled again keeps the settings that it has.
    if (F.isDeclaration() || F.hasFnAttribute(ResponseAttr))
      continue;
    writeEnum(F, ResponseAttr, ResponseNames, Requested.getValue());
    writeEnum(F, EnforceAttr, EnforcementNames, Enforce.getValue());
    writeEnum(F, LevelAttr, LevelNames, Effort.getValue());
    if (recordOptOut(F, OptOutAttr, Finder))
      keepApart(F, Pinned);
  }
  if (!Pinned.empty())
    appendToCompilerUsed(M, Pinned);
  return true;
}

bool xom::isRequested(const Module &M) { return M.getModuleFlag(RequestFlag); }

bool xom::asksForKeys(const Module &M) { return M.getModuleFlag(KeysFlag); }

bool xom::needsTwoSidedChecks(const Module &M) {
  return M.getModuleFlag(TwoSidedFlag) || isFitForSharedLibrary(M);
}

static Settings strictestIn(const Module &M) {
  Settings Result;
  if (M.getModuleFlag(TrapFlag))
    Result.OnViolation = Response::Trap;
  else if (!M.getModuleFlag(AbortFlag))
    Result.OnViolation = Response::Recover;
  if (!M.getModuleFlag(KeysFlag))
    Result.By = Enforcement::Checks;
  else if (!M.getModuleFlag(ChecksFlag))
    Result.By = Enforcement::Keys;
  Result.Where = environmentOf(M);
  return Result;
}

Settings xom::settingsOf(const Function &F) {
  Settings Result;
  if (auto Own = readEnum<Response>(F, ResponseAttr, ResponseNames)) {
    Result.OnViolation = *Own;
    Result.By = readEnum<Enforcement>(F, EnforceAttr, EnforcementNames)
                    .value_or(Result.By);
    Result.Effort =
        readEnum<Level>(F, LevelAttr, LevelNames).value_or(Result.Effort);
    Result.Where = environmentOf(F);
  } else {
    Result = strictestIn(*F.getParent());
  }
  Result.Excluded = readOptOut(F, OptOutAttr);
  return Result;
}

bool xom::isChecked(const Function &F) {
  Settings Wanted = settingsOf(F);
  return Wanted.hasChecks() && !Wanted.Excluded && !isNoInstr(F) &&
         !F.hasFnAttribute(Attribute::Naked);
}
