//===- Forwarders.cpp - Protected functions that only jump to another -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forwarders.h"
#include "Process.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

/// A tail call leaves the arguments where they are, so it needs no signature.
static void define(Module &M, const Forwarder &Wanted) {
  IRBuilder<> B(M.getContext());
  // A caller of a split entry may keep a value in r10. Passing that register
  // on as a static chain avoids the target's thunk, which would overwrite it.
  SmallVector<Type *, 1> Parameters(!Wanted.CallsSplitEntry, B.getPtrTy());
  auto *Signature = FunctionType::get(B.getVoidTy(), Parameters, false);
  auto *F = Function::Create(Signature,
                             Wanted.IsWeak ? GlobalValue::WeakAnyLinkage
                                           : GlobalValue::ExternalLinkage,
                             Wanted.Name, M);
  if (Wanted.Visibility != ELF::STV_DEFAULT)
    F->setVisibility(Wanted.Visibility == ELF::STV_PROTECTED
                         ? GlobalValue::ProtectedVisibility
                         : GlobalValue::HiddenVisibility);
  F->setUWTableKind(UWTableKind::Async);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  CallInst *Call =
      B.CreateCall(M.getOrInsertFunction(Wanted.Target, Signature),
                   SmallVector<Value *, 1>(make_pointer_range(F->args())));
  Call->setTailCallKind(CallInst::TCK_MustTail);
  Call->addFnAttr(Attribute::NoBuiltin);
  if (!Parameters.empty()) {
    F->addParamAttr(0, Attribute::Nest);
    Call->addParamAttr(0, Attribute::Nest);
  }
  B.CreateRetVoid();
}

Expected<std::string> ld::compileForwarders(ArrayRef<Forwarder> Forwarders,
                                            ArrayRef<std::string> Compiler,
                                            Scratch &Files) {
  LLVMContext Context;
  Module M("backstop-forwarders", Context);
  M.setTargetTriple(Triple("x86_64-unknown-linux-gnu"));
  M.setPICLevel(PICLevel::BigPIC);
  M.setUwtable(UWTableKind::Async);
  // One object without these flags would switch CET off for the whole program.
  M.addModuleFlag(Module::Min, "cf-protection-branch", 1);
  M.addModuleFlag(Module::Min, "cf-protection-return", 1);
  for (const Forwarder &Each : Forwarders)
    define(M, Each);

  std::string Text;
  raw_string_ostream(Text) << M;
  Expected<std::string> Source = Files.write("forwarders.ll", Text);
  if (!Source)
    return Source.takeError();
  std::vector<std::string> Command(Compiler);
  Command.insert(Command.end(), {"--no-default-config",
                                 "--target=" + M.getTargetTriple().str(), "-O1",
                                 "-fPIC", "-c", *Source, "-o", "-"});
  Expected<Finished> Done = run(Command);
  if (!Done)
    return Done.takeError();
  if (Done->Status)
    return createStringError("cannot compile the functions that redirect its "
                             "split-stack calls:\n" +
                             Done->Errors);
  return std::move(Done->Output);
}
