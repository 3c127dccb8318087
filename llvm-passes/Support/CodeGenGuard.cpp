//===- CodeGenGuard.cpp - Refuse code generation without the plugin -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/CodeGenGuard.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

static constexpr StringLiteral GuardName = "__backstop_codegen_guard";
static constexpr StringLiteral ErrorName = "__backstop_plugin_not_loaded";

void backstop::addCodeGenGuard(Module &M) {
  if (M.getFunction(GuardName))
    return;
  LLVMContext &Context = M.getContext();
  auto *Type = FunctionType::get(Type::getVoidTy(Context), /*isVarArg=*/false);

  Function *Error =
      Function::Create(Type, GlobalValue::ExternalWeakLinkage, ErrorName, M);
  Error->addFnAttr("dontcall-error",
                   "this bitcode asks for Backstop's protection, but the code "
                   "generator has not loaded Backstop's plugin; link with "
                   "backstop-clang, lld and the same -fsanitize= flag");

  // One copy in a link is enough. A local symbol in llvm.compiler.used would
  // also stop ThinLTO from importing any function with inline assembly.
  Function *Guard =
      Function::Create(Type, GlobalValue::LinkOnceODRLinkage, GuardName, M);
  Guard->setVisibility(GlobalValue::HiddenVisibility);
  for (Attribute::AttrKind Kind :
       {Attribute::DisableSanitizerInstrumentation, Attribute::NoProfile,
        Attribute::NoSanitizeCoverage, Attribute::NoUnwind})
    Guard->addFnAttr(Kind);
  IRBuilder<> Builder(BasicBlock::Create(Context, "", Guard));
  Builder.CreateCall(Error);
  Builder.CreateRetVoid();
  appendToCompilerUsed(M, Guard);
}

bool backstop::removeCodeGenGuard(Module &M) {
  Function *Guard = M.getFunction(GuardName);
  if (!Guard)
    return false;
  removeFromUsedLists(M, [Guard](Constant *C) { return C == Guard; });
  for (Function *F : {Guard, M.getFunction(ErrorName)}) {
    if (!F)
      continue;
    F->replaceAllUsesWith(Constant::getNullValue(F->getType()));
    F->eraseFromParent();
  }
  return true;
}
