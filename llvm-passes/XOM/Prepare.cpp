//===- Prepare.cpp - Ready a module for execute-only code -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/Prepare.h"
#include "RangeChecks/LibcCalls.h"
#include "Support/Registry.h"
#include "Support/Runtime.h"
#include "XOM/BitTests.h"
#include "XOM/Exemptions.h"
#include "XOM/Request.h"
#include "abi/Kernel.h"
#include "abi/Symbols.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include <set>

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;

/// Makes a function that passes the address in r10 on to \p Callee, and keeps
/// all the registers that \p User can have in use.
static Function *createForwarder(Function &User, FunctionCallee Callee) {
  Module &M = *User.getParent();
  Function *Thunk =
      Function::Create(Callee.getFunctionType(), GlobalValue::InternalLinkage,
                       "__backstop_xom_call_handler", M);
  // The static chain is passed in r10.
  Thunk->addParamAttr(0, Attribute::Nest);
  for (StringRef Key : {"target-cpu", "target-features", "frame-pointer"})
    if (User.hasFnAttribute(Key))
      Thunk->addFnAttr(User.getFnAttribute(Key));
  Thunk->setUWTableKind(User.getUWTableKind());
  Thunk->addFnAttr("no_caller_saved_registers");
  Thunk->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  Thunk->setDoesNotThrow();
  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", Thunk));
  CallInst *Call = Builder.CreateCall(Callee, Thunk->getArg(0));
  if (auto *Known = dyn_cast<Function>(Callee.getCallee()))
    if (Known->hasParamAttribute(0, Attribute::Nest))
      Call->addParamAttr(0, Attribute::Nest);
  Builder.CreateRetVoid();
  return Thunk;
}

/// Makes a slow path that leads to the user's handler, an ordinary function.
static Function *createHandlerThunk(Function &User) {
  LLVMContext &Context = User.getContext();
  FunctionCallee Handler = User.getParent()->getOrInsertFunction(
      symbols::XOMHandler, Type::getVoidTy(Context),
      PointerType::getUnqual(Context));
  // LLVM saves vector registers above the realigned part of a frame, so one
  // function aligns the stack and a second saves them.
  Function *Aligner = createForwarder(User, createForwarder(User, Handler));
  Aligner->addFnAttr("target-features", "-sse");
  Aligner->addFnAttr("stackrealign");
  return Aligner;
}

static symbols::ByResponse constructorFor(Enforcement By) {
  switch (By) {
  case Enforcement::Both:
    return symbols::XOMInitBoth;
  case Enforcement::Checks:
    return symbols::XOMInitChecks;
  case Enforcement::Keys:
    return symbols::XOMInitKeys;
  }
  llvm_unreachable("unknown enforcement");
}

/// Where a function has no unwind table, libgcc's unwinder reads its code. That
/// fault kills the process if the runtime does not get it, as in a plain host.
static void requireUnwindTable(Function &F) {
  // Tables that were left out of shuffled code would give its layout away.
  if (!F.needsUnwindTableEntry() &&
      !backstop::isRequested(*F.getParent(), Mechanism::Diversify))
    F.setUWTableKind(UWTableKind::Async);
}

void xom::prepareModule(Module &M) {
  std::set<std::string> Constructors;
  // The slow paths that lead to the user's handler, by target features.
  StringMap<Function *> Thunks;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclarationForLinker())
      continue;
    Settings Wanted = settingsOf(*F);
    if (Wanted.usesRuntime())
      Constructors.insert(constructorFor(Wanted.By)[Wanted.OnViolation]);
    if (Wanted.hasKeys())
      requireUnwindTable(*F);
    // The runtime takes what lies between unwind entries for constants.
    if (Wanted.usesRuntime() && Wanted.hasChecks() &&
        !F->needsUnwindTableEntry())
      Constructors.insert(symbols::XOMInitNoUnwindInfo);
    // The attribute asks for no instrumentation of any kind.
    if (Wanted.Excluded && Wanted.Excluded != OptOut::Attribute &&
        Wanted.hasKeys() && !F->hasFnAttribute(Attribute::Naked))
      openKeyDuring(*F);
    if (!isChecked(*F))
      continue;

    // Checks push and call. The outliner runs later, and would do so too.
    F->addFnAttr(Attribute::NoRedZone);
    F->addFnAttr("nooutline");
    tagSignatureLoads(*F);
    // A kernel's memcpy and its kin check for themselves.
    if (isInKernel(*F)) {
      markBitTests(*F);
      F->addFnAttr(SlowPathAttr, kernel::CheckRead);
      continue;
    }
    ranges::markLibcPointers(*F, Wanted.usesRuntime()
                                     ? ranges::Pointers::Read
                                     : ranges::Pointers::BlocksRead);
    if (Wanted.usesRuntime()) {
      ranges::checkLibcStructures(*F, symbols::XOMLibcChecks,
                                  Wanted.OnViolation);
      F->addFnAttr(SlowPathAttr, symbols::XOMCheck[Wanted.OnViolation]);
      continue;
    }
    Function *&Thunk =
        Thunks[F->getFnAttribute("target-features").getValueAsString()];
    if (!Thunk)
      Thunk = createHandlerThunk(*F);
    F->addFnAttr(SlowPathAttr, Thunk->getName());
  }
  for (const std::string &Symbol : Constructors)
    addRuntimeConstructor(M, Symbol);
}
