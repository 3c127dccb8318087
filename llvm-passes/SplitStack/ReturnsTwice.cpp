//===- ReturnsTwice.cpp - Find the calls that can return twice ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A call through the runtime cannot return twice, since its caller's later
// calls take its place on the return stack. The runtime makes up for that only
// if a pointer leads to one of libc's functions. A plain call serves any, but
// is less well protected and slows its caller down. So an indirect call becomes
// one only where there is a sign that it needs to.
//
//===----------------------------------------------------------------------===//

#include "SplitStack/ReturnsTwice.h"
#include "SplitStack/Outcome.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace backstop;

namespace {
/// A library function that returns twice, and that a pointer may lead to.
struct Candidate {
  StringLiteral Name;
  /// It takes this many of: a buffer, and an int.
  unsigned Parameters;
  /// The functions that make it return again have this in their names.
  StringLiteral Resumer;
};

using CandidateSet = SmallPtrSet<const Candidate *, 4>;
} // namespace

static constexpr Candidate Candidates[] = {
    {"vfork", 0, "_exit"},
    {"vfork", 0, "_Exit"},
    {"vfork", 0, "execl"},
    {"vfork", 0, "execv"},
    {"setjmp", 1, "longjmp"},
    {"_setjmp", 1, "longjmp"},
    {"__sigsetjmp", 2, "longjmp"},
    {"getcontext", 1, "setcontext"},
    {"unw_getcontext", 1, "unw_init_local"},
    {"_Ux86_64_getcontext", 1, "x86_64_init_local"}};

static void markDeclarations(Module &M) {
  for (StringRef Symbol : {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp",
                           "vfork", "__vfork", "getcontext", "swapcontext"})
    if (Function *F = M.getFunction(Symbol); F && F->isDeclaration())
      F->addFnAttr(Attribute::ReturnsTwice);
  // These record their caller's registers, for an unwinder that starts later.
  for (StringRef Symbol :
       {"unw_getcontext", "__unw_getcontext", "_Ux86_64_getcontext"}) {
    Function *F = M.getFunction(Symbol);
    if (!F || !F->isDeclaration())
      continue;
    F->addFnAttr(Attribute::ReturnsTwice);
    F->setDoesNotThrow();
    for (User *Each : make_early_inc_range(F->users()))
      if (auto *Invoke = dyn_cast<InvokeInst>(Each);
          Invoke && Invoke->getCalledFunction() == F)
        changeToCall(Invoke);
  }
}

static SmallVector<CallBase *> indirectCallsIn(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->isIndirectCall() && !Call->isMustTailCall())
      Calls.push_back(Call);
  return Calls;
}

/// Has \p Call test whether it would reach \p Target, and then call that by
/// name.
static void promote(CallBase &Call, Function &Target) {
  if (Call.getFunctionType() != Target.getFunctionType() ||
      Call.getCallingConv() != Target.getCallingConv())
    return;
  CallBase &Direct = promoteCallWithIfThenElse(Call, &Target);
  if (auto *Invoke = dyn_cast<InvokeInst>(&Direct))
    changeToCall(Invoke);
  else
    cast<CallInst>(Direct).setTailCall(false);
}

static bool fits(const CallBase &Call, const Candidate &Target) {
  Type *Int = Type::getInt32Ty(Call.getContext());
  Type *Parameters[] = {PointerType::getUnqual(Call.getContext()), Int};
  return Call.getCallingConv() == CallingConv::C &&
         Call.getFunctionType() ==
             FunctionType::get(Int, ArrayRef(Parameters, Target.Parameters),
                               /*isVarArg=*/false);
}

/// Whether \p Pointer is known to point to a buffer for saved registers.
static bool isContextBuffer(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  SmallVector<Type *, 2> Types;
  if (const auto *Element = dyn_cast<GEPOperator>(Pointer))
    Types.push_back(Element->getResultElementType());
  if (const auto *Local = dyn_cast<AllocaInst>(Object))
    Types.push_back(Local->getAllocatedType());
  else if (const auto *Global = dyn_cast<GlobalVariable>(Object))
    Types.push_back(Global->getValueType());
  return any_of(Types, [](Type *T) {
    while (T->isArrayTy())
      T = T->getArrayElementType();
    return T->isStructTy() && cast<StructType>(T)->hasName() &&
           is_contained({"__jmp_buf_tag", "ucontext_t", "unw_context_t"},
                        T->getStructName().split('.').second.split('.').first);
  });
}

/// Finds the candidates that \p F could make return again.
static CandidateSet resumedBy(const Function &F) {
  CandidateSet Result;
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (const Function *Callee = Call->getCalledFunction())
        for (const Candidate &Each : Candidates)
          if (Callee->isDeclaration() &&
              Callee->getName().contains(Each.Resumer))
            Result.insert(&Each);
  return Result;
}

/// Whether \p Call is used as C demands of setjmp: its result is only tested.
static bool isOnlyTested(const CallBase &Call) {
  return all_of(Call.users(), IsaPred<ICmpInst, SwitchInst>);
}

/// Returns null if the module has another use for the name.
static Function *declare(Module &M, StringRef Name, FunctionType *Type) {
  if (!M.getNamedValue(Name))
    Function::Create(Type, GlobalValue::ExternalWeakLinkage, Name, M);
  Function *F = M.getFunction(Name);
  if (!F || !F->isDeclaration())
    return nullptr;
  F->addFnAttr(Attribute::ReturnsTwice);
  return F;
}

/// Deals with a pointer that may have come from another file, or from dlsym.
static void followUse(CallBase &Call, const CandidateSet &Resumed) {
  SmallSetVector<Function *, 4> Targets;
  for (const Candidate &Each : Candidates) {
    if (!fits(Call, Each))
      continue;
    const bool HasBuffer =
        Each.Parameters && isContextBuffer(Call.getArgOperand(0));
    // A plain call serves any target, but cannot have a landing pad.
    if (auto *Plain = dyn_cast<CallInst>(&Call); Plain && HasBuffer) {
      Plain->addFnAttr(Attribute::ReturnsTwice);
      Plain->setTailCall(false);
      return;
    }
    if (HasBuffer ||
        ((!Each.Parameters || isOnlyTested(Call)) && Resumed.contains(&Each)))
      if (Function *Target =
              declare(*Call.getModule(), Each.Name, Call.getFunctionType()))
        Targets.insert(Target);
  }
  for (Function *Target : Targets)
    promote(Call, *Target);
}

/// At -O0 a call leaves no mark on its machine code, so it gets a block of its
/// own to be known by.
static void isolate(CallBase &Call) {
  Call.getParent()->splitBasicBlock(&Call)->splitBasicBlock(Call.getNextNode());
}

bool splitstack::isIsolatedCall(const BasicBlock &BB) {
  const auto *Call = dyn_cast<CallInst>(&BB.front());
  return Call && Call->hasFnAttr(Attribute::ReturnsTwice) &&
         Call->getNextNode() == BB.getTerminator() &&
         isa<BranchInst>(BB.back());
}

void splitstack::noteCallsThatReturnTwice(Module &M) {
  markDeclarations(M);
  SmallVector<Function *> AddressTaken;
  for (Function &F : M)
    if (F.hasFnAttribute(Attribute::ReturnsTwice) && F.doesNotThrow() &&
        F.hasAddressTaken())
      AddressTaken.push_back(&F);
  for (Function &F : M) {
    const SmallVector<CallBase *> Calls = indirectCallsIn(F);
    if (Calls.empty())
      continue;
    const bool WillBeProtected = !findReasonToSkip(F);
    const CandidateSet Resumed = resumedBy(F);
    for (CallBase *Call : Calls) {
      if (WillBeProtected)
        followUse(*Call, Resumed);
      if (!Call->hasFnAttr(Attribute::ReturnsTwice))
        for (Function *Target : AddressTaken)
          promote(*Call, *Target);
      else if (WillBeProtected && isa<CallInst>(Call))
        isolate(*Call);
    }
  }
}
