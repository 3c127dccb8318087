//===- Runtime.cpp - References to the runtime ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Runtime.h"
#include "abi/Symbols.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace backstop;

FunctionCallee backstop::declareRuntimeFunction(Module &M, const Twine &Symbol,
                                                FunctionType *Type) {
  FunctionCallee Callee = M.getOrInsertFunction(Symbol.str(), Type);
  cast<Function>(Callee.getCallee())
      ->setVisibility(GlobalValue::HiddenVisibility);
  return Callee;
}

void backstop::addRuntimeConstructor(Module &M, StringRef Symbol,
                                     int Priority) {
  FunctionCallee Init = declareRuntimeFunction(
      M, Symbol,
      FunctionType::get(Type::getVoidTy(M.getContext()), /*isVarArg=*/false));
  // Objects share one entry, through the group of this variable.
  Type *Byte = Type::getInt8Ty(M.getContext());
  auto *Key = new GlobalVariable(M, Byte, /*isConstant=*/true,
                                 GlobalValue::LinkOnceODRLinkage,
                                 ConstantInt::get(Byte, 0), Symbol + ".once");
  Key->setVisibility(GlobalValue::HiddenVisibility);
  Key->setComdat(M.getOrInsertComdat(Key->getName()));
  appendToGlobalCtors(M, cast<Function>(Init.getCallee()), Priority, Key);
}

CodeKey::CodeKey(Module &M) {
  Type *State = Type::getInt32Ty(M.getContext());
  Open = declareRuntimeFunction(M, symbols::OpenCodeKey,
                                FunctionType::get(State, /*isVarArg=*/false));
  Close =
      declareRuntimeFunction(M, symbols::CloseCodeKey,
                             FunctionType::get(Type::getVoidTy(M.getContext()),
                                               State, /*isVarArg=*/false));
}

Value *CodeKey::open(IRBuilderBase &Builder) const {
  CallInst *Call = Builder.CreateCall(Open);
  Call->setDoesNotThrow();
  return Call;
}

void CodeKey::close(IRBuilderBase &Builder, Value *OldState) const {
  Builder.CreateCall(Close, OldState)->setDoesNotThrow();
}
