//===- LibcCalls.cpp - Check the pointers that libc is given --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/LibcCalls.h"
#include "Support/Runtime.h"
#include "XOM/Request.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;

/// The code generator turns a copy of up to this size into loads and stores.
static constexpr uint64_t LargestInlineCopy = 16;

static StringRef argumentsOf(StringRef Function) {
  return StringSwitch<StringRef>(Function)
#define READER(Name, Arguments) .Case(#Name, Arguments)
#include "XOM/LibcReaders.def"
      .Default("");
}

/// Whether \p Call fits \p Arguments, or a program has reused the name.
static bool matches(const CallBase &Call, StringRef Arguments) {
  // A call without a prototype is variadic, but has only fixed arguments.
  FunctionType *Type = Call.getFunctionType();
  if (Type->getNumParams() != Arguments.size() ||
      (Arguments.ends_with("f") && !Type->isVarArg()) ||
      Call.getCallingConv() != CallingConv::C || Call.hasStructRetAttr())
    return false;
  auto TypeOf = [&](size_t I) { return Call.getArgOperand(I)->getType(); };
  return all_of(enumerate(Arguments), [&](auto Each) {
    auto [I, Role] = Each;
    if (Call.isByValArgument(I))
      return false;
    if (Role == '-')
      return TypeOf(I)->isIntOrPtrTy();
    if (!TypeOf(I)->isPointerTy())
      return false;
    if (isDigit(Role))
      return TypeOf(Role - '0')->isIntegerTy();
    if (Role == 'F')
      return TypeOf(I + 1)->isPointerTy();
    return (Role != 'w' && Role != 'v') || TypeOf(I + 1)->isIntegerTy();
  });
}

/// A literal or a local variable needs no check, which spares the code
/// generator.
static bool isPlainlyData(const Value *Pointer) {
  const Value *Object = Pointer->stripPointerCasts();
  const auto *Variable = dyn_cast<GlobalVariable>(Object);
  return isa<AllocaInst, ConstantPointerNull>(Object) ||
         (Variable && !Variable->isDeclaration() && !Variable->hasSection());
}

static void markRead(IRBuilder<> &Builder, Value *Pointer) {
  if (isPlainlyData(Pointer))
    return;
  auto *Type = FunctionType::get(Builder.getVoidTy(), Pointer->getType(),
                                 /*isVarArg=*/false);
  Builder
      .CreateCall(InlineAsm::get(Type, "", "*m", /*hasSideEffects=*/true),
                  Pointer)
      ->addParamAttr(0, Attribute::get(Builder.getContext(),
                                       Attribute::ElementType,
                                       Builder.getInt8Ty()));
}

/// Whichever end a copy starts from, a gap lies between it and the code.
static void markBlock(IRBuilder<> &Builder, Value *Start, Value *Count,
                      unsigned ElementSize = 1) {
  auto *Known = dyn_cast<ConstantInt>(Count);
  if (Known && Known->isZero())
    return;
  // An empty block may have any address, so the stack's stands in for it.
  if (!Known && !isPlainlyData(Start) &&
      !Start->getType()->getPointerAddressSpace())
    Start = Builder.CreateSelect(Builder.CreateIsNull(Count),
                                 Builder.CreateStackSave(), Start);
  markRead(Builder, Start);
  if (Known && Known->getValue().ule(ranges::Reach / ElementSize))
    return;
  Value *Size = Builder.CreateZExtOrTrunc(Count, Builder.getInt64Ty());
  if (ElementSize != 1)
    Size = Builder.CreateMul(Size, Builder.getInt64(ElementSize));
  Value *End = Builder.CreatePtrAdd(Start, Size);
  markRead(Builder, Builder.CreatePtrAdd(End, Builder.getInt64(-1)));
}

static void callRuntime(IRBuilder<> &Builder, StringRef Symbol,
                        ArrayRef<Value *> Arguments) {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  auto *Type =
      FunctionType::get(Builder.getVoidTy(), Types, /*isVarArg=*/false);
  Builder
      .CreateCall(declareRuntimeFunction(*Builder.GetInsertBlock()->getModule(),
                                         Symbol, Type),
                  Arguments)
      ->setDoesNotThrow();
}

/// Sends \p Call through the runtime, which then sees the very registers and
/// stack words that a hostile format could have printed.
static void divertPrintf(CallBase &Call, unsigned NumFixed,
                         const Settings &Wanted) {
  StringRef Format;
  if (getConstantStringInfo(Call.getArgOperand(NumFixed - 1), Format) &&
      Format.find_first_of("sS", Format.find('%')) == StringRef::npos)
    return;

  LLVMContext &Context = Call.getContext();
  SmallVector<Value *> Arguments = {Call.getCalledOperand()};
  append_range(Arguments, Call.args());
  auto Types = map_to_vector(ArrayRef(Arguments).take_front(NumFixed + 1),
                             [](Value *V) { return V->getType(); });
  FunctionCallee Stub = declareRuntimeFunction(
      *Call.getModule(), Wanted.symbolFor("printf_" + Twine(NumFixed)),
      FunctionType::get(Call.getType(), Types, /*isVarArg=*/true));

  // The static chain is passed in r10.
  AttributeList Old = Call.getAttributes();
  SmallVector<AttributeSet> Attributes = {
      AttributeSet().addAttribute(Context, Attribute::Nest)};
  for (unsigned I : seq(Call.arg_size()))
    Attributes.push_back(Old.getParamAttrs(I));

  IRBuilder<> Builder(&Call);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    New = Builder.CreateInvoke(Stub, Invoke->getNormalDest(),
                               Invoke->getUnwindDest(), Arguments);
  else
    New = Builder.CreateCall(Stub, Arguments);
  New->setAttributes(AttributeList::get(Context, Old.getFnAttrs(),
                                        Old.getRetAttrs(), Attributes));
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}

static void checkCall(CallBase &Call, StringRef Arguments,
                      const Settings &Wanted) {
  IRBuilder<> Builder(&Call);
  for (auto [I, Role] : enumerate(Arguments)) {
    Value *Pointer = Call.getArgOperand(I);
    auto Next = [&, I = I] { return Call.getArgOperand(I + 1); };
    if (Role == '-')
      continue;
    if (isDigit(Role))
      markBlock(Builder, Pointer, Call.getArgOperand(Role - '0'));
    else if (Role == 'w')
      markBlock(Builder, Pointer, Next(), /*ElementSize=*/4);
    else if (Wanted.Freestanding)
      continue;
    else if (Role == 's' || Call.isMustTailCall())
      markRead(Builder, Pointer);
    else if (Role == 'F')
      callRuntime(Builder, Wanted.symbolFor("check_format"), {Pointer, Next()});
    else if (Role == 'v')
      callRuntime(
          Builder, Wanted.symbolFor("check_iovec"),
          {Pointer, Builder.CreateZExtOrTrunc(Next(), Builder.getInt32Ty())});
    else if (Role == 'm')
      callRuntime(Builder, Wanted.symbolFor("check_msghdr"), Pointer);
    else
      divertPrintf(Call, I + 1, Wanted);
  }
}

static void checkCopy(MemTransferInst &Copy) {
  auto *Size = dyn_cast<ConstantInt>(Copy.getLength());
  if (Size && Size->getValue().ule(LargestInlineCopy))
    return;
  IRBuilder<> Builder(&Copy);
  markBlock(Builder, Copy.getRawSource(), Copy.getLength());
}

void xom::checkLibcCalls(Function &F, const Settings &Wanted) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
      checkCopy(*Copy);
      continue;
    }
    auto *Call = dyn_cast<CallBase>(&I);
    // In C the call's type may differ from the declaration's.
    const auto *Callee =
        Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
    if (!Callee || Callee->isIntrinsic() || !Callee->isDeclarationForLinker())
      continue;
    // A declaration with an assembler name has a marker before it.
    StringRef Arguments =
        argumentsOf(GlobalValue::dropLLVMManglingEscape(Callee->getName()));
    if (!Arguments.empty() && matches(*Call, Arguments))
      checkCall(*Call, Arguments, Wanted);
  }
}
