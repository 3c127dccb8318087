//===- Request.cpp - What every mechanism's request has -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Request.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;

/// Indexed by OptOut.
static constexpr StringLiteral OptOutNames[] = {"attribute", "macro",
                                                "ignorelist"};

static cl::opt<bool>
    SharedLibrary("backstop-shared-library",
                  cl::desc("The code is for a shared library, even if it is "
                           "not position-independent"));

ResponseOption::ResponseOption(StringRef Name, StringRef Help)
    : opt(Name, cl::desc(Help), cl::init(Response::Abort),
          cl::values(
              clEnumValN(Response::Abort, "abort", "Report and abort"),
              clEnumValN(Response::Trap, "trap", "Trap without a report"),
              clEnumValN(Response::Recover, "recover", "Report and go on"))) {}

GlobalValue *backstop::targetOfThunk(const Function &Thunk) {
  return Thunk.getParent()->getNamedValue(
      Thunk.getFnAttribute(ThunkAttr).getValueAsString());
}

bool backstop::isForSharedLibrary() { return SharedLibrary; }

bool backstop::isFitForSharedLibrary(const Module &M) {
  return M.getPICLevel() != PICLevel::NotPIC &&
         M.getPIELevel() == PIELevel::Default;
}

void backstop::setFlag(Module &M, StringRef Flag) {
  if (!M.getModuleFlag(Flag))
    M.addModuleFlag(Module::Max, Flag, 1);
}

void backstop::dropFlag(Module &M, StringRef Flag) {
  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  SmallVector<MDNode *> All(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Each : All)
    if (!Each->getOperand(1).equalsStr(Flag))
      Flags->addOperand(Each);
}

std::optional<size_t> backstop::readChoice(const Function &F, StringRef Key,
                                           ArrayRef<StringLiteral> Names) {
  if (!F.hasFnAttribute(Key))
    return std::nullopt;
  StringRef Value = F.getFnAttribute(Key).getValueAsString();
  const auto *Found = find(Names, Value);
  if (Found != Names.end())
    return Found - Names.begin();
  F.getContext().emitError("function '" + F.getName() + "' has attribute " +
                           Key + " with the unknown value '" + Value + "'");
  return std::nullopt;
}

bool backstop::recordOptOut(Function &F, StringRef Key,
                            const OptOutFinder &Finder) {
  std::optional<OptOut> Why = Finder.find(F);
  if (Why)
    writeEnum(F, Key, OptOutNames, *Why);
  return Why.has_value();
}

std::optional<OptOut> backstop::readOptOut(const Function &F, StringRef Key) {
  std::optional<OptOut> Recorded = readEnum<OptOut>(F, Key, OptOutNames);
  return F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation)
             ? OptOut::Attribute
             : Recorded;
}
