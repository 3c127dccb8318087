//===- Request.cpp - The shadow stack's settings in the IR ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Request.h"
#include "Support/CodeGenGuard.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

static constexpr StringLiteral RequestFlag = "backstop.shadowstack";
static constexpr StringLiteral LibraryFlag = "backstop.shadowstack.library";
static constexpr StringLiteral TrapFlag = "backstop.shadowstack.trap";
static constexpr StringLiteral NoElideFlag = "backstop.shadowstack.no-elide";
static constexpr StringLiteral ResponseAttr = "backstop-shadowstack";
static constexpr StringLiteral NoElideAttr = "backstop-shadowstack-no-elide";
static constexpr StringLiteral OptOutAttr = "backstop-shadowstack-opt-out";

// Indexed by Response and by OptOut.
static constexpr StringLiteral ResponseNames[] = {"abort", "trap", "recover"};
static constexpr StringLiteral OptOutNames[] = {"attribute", "macro",
                                                "ignorelist"};

static cl::opt<Response> Requested(
    "backstop-shadowstack", cl::desc("Protect return addresses"),
    cl::values(clEnumValN(Response::Abort, "abort", "Report and abort"),
               clEnumValN(Response::Trap, "trap", "Trap without a report"),
               clEnumValN(Response::Recover, "recover",
                          "Report, restore the address and go on")));

static cl::opt<bool>
    Elide("backstop-shadowstack-elide", cl::init(true),
          cl::desc("Leave out the checks that are provably needless"));

static cl::opt<bool>
    SharedLibrary("backstop-shared-library",
                  cl::desc("The code is for a shared library, even if it is "
                           "not position-independent"));

static void setFlag(Module &M, StringRef Flag) {
  if (!M.getModuleFlag(Flag))
    M.addModuleFlag(Module::Max, Flag, 1);
}

bool shadowstack::recordRequest(Module &M) {
  if (!Requested.getNumOccurrences())
    return false;
  setFlag(M, RequestFlag);
  if (SharedLibrary)
    setFlag(M, LibraryFlag);
  if (Requested == Response::Trap)
    setFlag(M, TrapFlag);
  if (!Elide)
    setFlag(M, NoElideFlag);

  OptOutFinder Finder(M, Name);
  for (Function &F : M) {
    // Bitcode that is compiled again keeps the settings that it has.
    if (F.isDeclaration() || F.hasFnAttribute(ResponseAttr))
      continue;
    F.addFnAttr(ResponseAttr,
                ResponseNames[to_underlying(Requested.getValue())]);
    if (!Elide)
      F.addFnAttr(NoElideAttr);
    if (std::optional<OptOut> Why = Finder.find(F))
      F.addFnAttr(OptOutAttr, OptOutNames[to_underlying(*Why)]);
  }
  return true;
}

bool shadowstack::isRequested(const Module &M) {
  return M.getModuleFlag(RequestFlag);
}

bool shadowstack::isLibraryCode(const Module &M) {
  return M.getModuleFlag(LibraryFlag) || (M.getPICLevel() != PICLevel::NotPIC &&
                                          M.getPIELevel() == PIELevel::Default);
}

/// Reads \p F's attribute \p Key, whose values are \p Names.
template <typename Enum>
static std::optional<Enum> readEnum(const Function &F, StringRef Key,
                                    ArrayRef<StringLiteral> Names) {
  if (!F.hasFnAttribute(Key))
    return std::nullopt;
  StringRef Value = F.getFnAttribute(Key).getValueAsString();
  const auto *Found = find(Names, Value);
  if (Found != Names.end())
    return static_cast<Enum>(Found - Names.begin());
  F.getContext().emitError("function '" + F.getName() + "' has attribute " +
                           Key + " with the unknown value '" + Value + "'");
  return std::nullopt;
}

Settings shadowstack::settingsOf(const Function &F) {
  Settings Result;
  if (auto Own = readEnum<Response>(F, ResponseAttr, ResponseNames)) {
    Result.OnMismatch = *Own;
    Result.Elide = !F.hasFnAttribute(NoElideAttr);
  } else {
    const Module &M = *F.getParent();
    Result.OnMismatch =
        M.getModuleFlag(TrapFlag) ? Response::Trap : Response::Abort;
    Result.Elide = !M.getModuleFlag(NoElideFlag);
  }
  Result.Excluded = readEnum<OptOut>(F, OptOutAttr, OptOutNames);
  if (F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation))
    Result.Excluded = OptOut::Attribute;
  return Result;
}

PreservedAnalyses RequestPass::run(Module &M, ModuleAnalysisManager &) {
  if (!recordRequest(M))
    return PreservedAnalyses::all();
  addCodeGenGuard(M);
  return PreservedAnalyses::none();
}
