//===- Request.cpp - The split stack's settings in the IR -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Request.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static constexpr StringLiteral RequestFlag = "backstop.splitstack";
static constexpr StringLiteral IsolateFlag = "backstop.splitstack.isolate";
static constexpr StringLiteral IsolateWritesFlag =
    "backstop.splitstack.isolate-writes";
static constexpr StringLiteral TrapFlag = "backstop.splitstack.trap";
static constexpr StringLiteral LibraryFlag = "backstop.splitstack.library";

static constexpr StringLiteral ResponseAttr = "backstop-splitstack";
static constexpr StringLiteral TogglesAttr = "backstop-splitstack-toggles";
static constexpr StringLiteral OptOutAttr = "backstop-splitstack-opt-out";

static constexpr StringLiteral FlavourNames[] = {"fewest", "placed",
                                                 "conservative"};

static ResponseOption Requested("backstop-splitstack",
                                "Keep return addresses off the data stack");

static cl::opt<Isolation>
    Isolate("backstop-splitstack-isolate",
            cl::desc("The accesses to keep out of the return stacks"),
            cl::values(clEnumValN(Isolation::None, "false", "None"),
                       clEnumValN(Isolation::Writes, "writes", "Writes"),
                       clEnumValN(Isolation::All, "all", "Reads and writes")));

static cl::opt<Flavour> Toggles(
    "backstop-splitstack-toggles", cl::desc("Where to switch stacks"),
    cl::values(
        clEnumValN(Flavour::Fewest, "fewest", "Only where r14 cannot serve"),
        clEnumValN(Flavour::Placed, "placed", "For each use of the frame"),
        clEnumValN(Flavour::Conservative, "conservative", "Around each call")));

bool splitstack::recordRequest(Module &M) {
  if (!Requested.getNumOccurrences())
    return false;
  for (auto [Flag, IsSet] : {std::pair(RequestFlag, true),
                             {IsolateFlag, Isolate == Isolation::All},
                             {IsolateWritesFlag, Isolate == Isolation::Writes},
                             {TrapFlag, Requested == Response::Trap},
                             {LibraryFlag, isForSharedLibrary()}})
    if (IsSet)
      setFlag(M, Flag);
  OptOutFinder Finder(M, Name);
  SmallVector<GlobalValue *> Pinned;
  for (Function &F : M) {
    // Bitcode that is compiled again keeps the settings that it has.
    if (F.isDeclaration() || F.hasFnAttribute(ResponseAttr))
      continue;
    writeEnum(F, ResponseAttr, ResponseNames, Requested.getValue());
    if (Toggles != Flavour::Fewest)
      writeEnum(F, TogglesAttr, FlavourNames, Toggles.getValue());
    if (!recordOptOut(F, OptOutAttr, Finder))
      continue;
    // An excluded function may need r14, or a frame of the usual kind.
    if (!F.hasFnAttribute(Attribute::AlwaysInline))
      F.addFnAttr(Attribute::NoInline);
    if (Isolate != Isolation::None)
      keepApart(F, Pinned);
  }
  if (!Pinned.empty())
    appendToCompilerUsed(M, Pinned);
  return true;
}

bool splitstack::isRequested(const Module &M) {
  return M.getModuleFlag(RequestFlag);
}

bool splitstack::hasAllDataAbove(const Module &M) {
  return M.getPIELevel() != PIELevel::Default && !M.getModuleFlag(LibraryFlag);
}

Settings splitstack::settingsOf(const Function &F) {
  const Module &M = *F.getParent();
  Settings Result;
  if (auto Own = readEnum<Response>(F, ResponseAttr, ResponseNames)) {
    Result.OnViolation = *Own;
    Result.Toggles = readEnum<Flavour>(F, TogglesAttr, FlavourNames)
                         .value_or(Result.Toggles);
  } else if (M.getModuleFlag(TrapFlag)) {
    Result.OnViolation = Response::Trap;
  }
  // Under LTO an isolated function may have been inlined into any other.
  if (M.getModuleFlag(IsolateFlag))
    Result.Isolates = Isolation::All;
  else if (M.getModuleFlag(IsolateWritesFlag))
    Result.Isolates = Isolation::Writes;
  Result.Excluded = readOptOut(F, OptOutAttr);
  return Result;
}
