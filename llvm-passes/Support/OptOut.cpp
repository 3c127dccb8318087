//===- OptOut.cpp - Functions that the user excludes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/OptOut.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace backstop;

static cl::list<std::string>
    IgnoreListPaths("backstop-ignorelist", cl::value_desc("file"),
                    cl::desc("Leave the functions in this list unprotected"));

/// Removes the annotations that read \p Text, and adds their owners to \p Out.
static void takeAnnotations(Module &M, StringRef Text,
                            SmallPtrSetImpl<const Value *> &Out) {
  GlobalVariable *Table = M.getGlobalVariable("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return;
  auto *Entries = dyn_cast<ConstantArray>(Table->getInitializer());
  if (!Entries)
    return;

  SmallVector<Constant *> Kept;
  for (Value *Operand : Entries->operands()) {
    auto *Entry = cast<Constant>(Operand);
    StringRef Annotation;
    if (getConstantStringInfo(Entry->getOperand(1), Annotation) &&
        Annotation == Text)
      Out.insert(Entry->getOperand(0)->stripPointerCasts());
    else
      Kept.push_back(Entry);
  }
  if (Kept.empty())
    Table->eraseFromParent();
  else if (Kept.size() != Entries->getNumOperands())
    Table->replaceInitializer(ConstantArray::get(
        ArrayType::get(Kept.front()->getType(), Kept.size()), Kept));
}

OptOutFinder::OptOutFinder(Module &M, StringRef Mechanism)
    : Mechanism(Mechanism) {
  takeAnnotations(M, ("backstop.no_" + Mechanism).str(), Annotated);
  if (Error E = IgnoreList::load(IgnoreListPaths).moveInto(List))
    M.getContext().emitError(toString(std::move(E)));
}

static std::string wholePath(const DIScope &Scope) {
  SmallString<128> Path;
  if (sys::path::is_relative(Scope.getFilename()))
    Path = Scope.getDirectory();
  sys::path::append(Path, Scope.getFilename());
  sys::path::remove_dots(Path);
  return std::string(Path);
}

/// The file that defines \p F, as its path was given to Clang.
static std::string sourceFileOf(const Function &F) {
  // The driver has Clang track locations whenever there is a list.
  const std::string &MainFile = F.getParent()->getSourceFileName();
  const DISubprogram *Source = F.getSubprogram();
  if (!Source || wholePath(*Source) == wholePath(*Source->getUnit()))
    return MainFile;

  // Locations split an absolute path at the working directory. The main file
  // keeps its spelling, and so tells which kind the build uses.
  return sys::path::is_absolute(MainFile) ? wholePath(*Source)
                                          : Source->getFilename().str();
}

bool OptOutFinder::isListed(const Function &F) const {
  return !List.empty() &&
         List.ignores(Mechanism,
                      {{"fun", F.getName()},
                       {"src", sourceFileOf(F)},
                       {"mainfile", F.getParent()->getSourceFileName()}});
}

std::optional<OptOut> OptOutFinder::find(const Function &F) const {
  if (F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation))
    return OptOut::Attribute;
  if (Annotated.contains(&F))
    return OptOut::Macro;
  if (isListed(F))
    return OptOut::IgnoreList;
  return std::nullopt;
}

void backstop::keepApart(Function &F, SmallVectorImpl<GlobalValue *> &Pinned) {
  // Such a function becomes part of its callers, as their authors asked.
  if (F.hasFnAttribute(Attribute::AlwaysInline))
    return;
  F.addFnAttr(Attribute::NoInline);
  // Argument promotion would hand its loads to the callers.
  if (!F.isDeclarationForLinker())
    Pinned.push_back(&F);
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->hasFnAttr(Attribute::AlwaysInline) ||
        Call->isInlineAsm() || isa<IntrinsicInst>(Call))
      continue;
    Call->addFnAttr(Attribute::NoInline);
    // Argument promotion would also hand the callee's loads to this function.
    Function *Callee = Call->getCalledFunction();
    if (Callee && !Callee->isDeclarationForLinker())
      Pinned.push_back(Callee);
  }
}
