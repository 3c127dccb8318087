//===- Legalize.cpp - Adapts IR that assumes one stack --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Legalize.h"
#include "SplitStack/Outcome.h"
#include "Support/Functions.h"
#include "Support/Runtime.h"
#include "X86/Marks.h"
#include "abi/Symbols.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static constexpr StringLiteral ReadsAttr = "backstop-splitstack-reads-return";

/// The register allocator must not hear that r14 is overwritten, or it would
/// save it on the data stack. A comment tells the machine pass instead.
static void rewriteAssembly(CallBase &Call) {
  auto &Old = *cast<InlineAsm>(Call.getCalledOperand());
  if (!Old.getConstraintString().contains("{r14"))
    return;
  SmallVector<StringRef> Kept;
  for (StringRef Constraint : split(Old.getConstraintString(), ',')) {
    if (Constraint.starts_with("~{r14"))
      continue;
    if (Constraint.contains("{r14")) {
      Call.getContext().diagnose(DiagnosticInfoInlineAsm(
          Call, "-fsanitize=splitstack reserves r14, so it cannot hold an "
                "operand; use another register, or mark the function "
                "BACKSTOP_NO_SPLITSTACK"));
      return;
    }
    Kept.push_back(Constraint);
  }
  Call.setCalledOperand(InlineAsm::get(
      Old.getFunctionType(), (Old.getAsmString() + "\n# Overwrites r14.").str(),
      join(Kept, ","), Old.hasSideEffects(), Old.isAlignStack(),
      Old.getDialect(), Old.canThrow()));
}

/// The addresses of outer frames are out of reach, and given as null.
static void rewriteReturnAddress(CallBase &Call) {
  IRBuilder<> Builder(&Call);
  PointerType *Pointer = Builder.getPtrTy();
  Value *Result = ConstantPointerNull::get(Pointer);
  if (cast<ConstantInt>(Call.getArgOperand(0))->isZero()) {
    Call.getFunction()->addFnAttr(ReadsAttr);
    CallInst *Lookup = Builder.CreateCall(
        declareRuntimeFunction(*Call.getModule(),
                               symbols::SplitStackReturnAddress,
                               FunctionType::get(Pointer, Pointer, false)),
        Builder.CreateIntrinsic(Intrinsic::addressofreturnaddress, Pointer,
                                {}));
    Lookup->setDoesNotThrow();
    Result = Lookup;
  }
  Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

/// Moves \p Call, whose convention is unusual, to an unprotected function.
static void bridge(CallBase &Call) {
  Function &Caller = *Call.getFunction();
  SmallVector<Value *> Operands(Call.args());
  Operands.push_back(Call.getCalledOperand());
  auto Types = map_to_vector(Operands, [](Value *V) { return V->getType(); });
  Function *Bridge = Function::Create(
      FunctionType::get(Call.getType(), Types, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, Caller.getName() + ".bridge",
      Caller.getParent());
  for (StringRef Key : {"target-cpu", "target-features", "frame-pointer",
                        "min-legal-vector-width"})
    if (Caller.hasFnAttribute(Key))
      Bridge->addFnAttr(Caller.getFnAttribute(Key));
  Bridge->setUWTableKind(Caller.getUWTableKind());
  setOutcome(*Bridge, Outcome::Convention);

  IRBuilder<> Builder(BasicBlock::Create(Call.getContext(), "", Bridge));
  SmallVector<Value *> Arguments(make_pointer_range(Bridge->args()));
  Value *Callee = Arguments.pop_back_val();
  SmallVector<OperandBundleDef, 1> TypeCheck;
  if (auto Bundle = Call.getOperandBundle(LLVMContext::OB_kcfi))
    TypeCheck.emplace_back(*Bundle);
  CallInst *Inner =
      Builder.CreateCall(Call.getFunctionType(), Callee, Arguments, TypeCheck);
  Inner->setCallingConv(Call.getCallingConv());
  Inner->setAttributes(Call.getAttributes());
  Builder.CreateRet(Inner->getType()->isVoidTy() ? nullptr : Inner);
  replaceCall(Call, Bridge, Operands);
}

static bool isOrdinary(const CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  return isOrdinaryConvention(Call.getCallingConv(), Call.getAttributes()) &&
         (!Callee ||
          isOrdinaryConvention(Call.getCallingConv(), Callee->getAttributes()));
}

void splitstack::legalize(Function &F) {
  addProfilingCallsNow(F);
  bool ReturnsTwice = F.callsFunctionThatReturnsTwice();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    if (Call->isInlineAsm())
      rewriteAssembly(*Call);
    else if (Call->getIntrinsicID() == Intrinsic::returnaddress)
      rewriteReturnAddress(*Call);
    else if (Call->hasFnAttr(Attribute::ReturnsTwice))
      // This attribute reaches machine code, also on a call through a register.
      Call->addFnAttr(x86::MarkAttr);
    else if (!isOrdinary(*Call))
      bridge(*Call);
    else if (ReturnsTwice)
      Call->removeFnAttr(x86::MarkAttr);
  }
}

bool splitstack::readsReturnAddress(const Function &F) {
  return F.hasFnAttribute(ReadsAttr);
}

bool splitstack::pushesCleanupHandler(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->getCalledOperand()->getName().starts_with(
                       "__pthread_register_cancel");
  });
}
