//===- LibcCalls.cpp - Check the pointers that libc is given --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/LibcCalls.h"
#include "RangeChecks/CxxLibrary.h"
#include "RangeChecks/RangeChecks.h"
#include "Support/Functions.h"
#include "Support/Runtime.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;

namespace {
/// An address that a library is given, and what it does there.
struct Mark {
  Value *Pointer;
  bool IsWritten;
};
using Marks = SmallVector<Mark, 4>;

/// The kinds of access to look for.
struct Kinds {
  bool Reads, Writes;
};
} // namespace

static constexpr StringLiteral ReadsMarkedAttr = "backstop-libc-reads";
static constexpr StringLiteral WritesMarkedAttr = "backstop-libc-writes";
static constexpr StringLiteral CheckedAttr = "backstop-libc-structures";

/// The code generator turns a copy of up to this size into loads and stores.
static constexpr uint64_t LargestInlineCopy = 16;

static StringRef writtenBy(StringRef Function) {
  return StringSwitch<StringRef>(Function)
#define WRITER(Name, Arguments) .Case(#Name, Arguments)
#include "RangeChecks/LibcWriters.def"
      .Default("");
}

static StringRef readBy(StringRef Function) {
  return StringSwitch<StringRef>(Function)
#define READER(Name, Arguments) .Case(#Name, Arguments)
#include "RangeChecks/LibcReaders.def"
      .Default("");
}

/// Gives the entry of \p Table for a function with \p NumParams parameters,
/// whose \p Name may be one that glibc's headers put in place of the plain one.
static std::string lookUp(function_ref<StringRef(StringRef)> Table,
                          StringRef Name, size_t NumParams) {
  if (Name.starts_with("__isoc"))
    return Table(Name.drop_front(2).split('_').second).str();
  if (!Name.starts_with("__") || !Name.consume_back("_chk"))
    return Table(Name).str();

  // A fortified form has a flag or an object's size besides, or both. They come
  // before the format, or after the block's size, or else last.
  StringRef Plain = Table(Name.drop_front(2));
  size_t NumAdded = NumParams - Plain.size();
  if (Plain.empty() || NumAdded < 1 || NumAdded > 2)
    return "";
  size_t At = std::min(Plain.find_first_of("fF"), Plain.size());
  if (const char *Block = find_if(Plain, isDigit); Block != Plain.end())
    At = *Block - '0' + 1;
  return Plain.str().insert(At, NumAdded, '-');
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
    if (Role == 'd')
      return TypeOf(I)->isFloatingPointTy();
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

static void mark(IRBuilderBase &Builder, Mark What) {
  Value *Pointer = What.Pointer;
  if (isPlainlyData(Pointer))
    return;
  auto *Type = FunctionType::get(Builder.getVoidTy(), Pointer->getType(),
                                 /*isVarArg=*/false);
  Builder
      .CreateCall(InlineAsm::get(Type, "", What.IsWritten ? "=*m" : "*m",
                                 /*hasSideEffects=*/true),
                  Pointer)
      ->addParamAttr(0, Attribute::get(Builder.getContext(),
                                       Attribute::ElementType,
                                       Builder.getInt8Ty()));
}

void ranges::markRead(IRBuilderBase &Builder, Value *Pointer) {
  mark(Builder, {Pointer, /*IsWritten=*/false});
}

/// A call's addresses are all worked out before the first is marked. Otherwise
/// the flags that say whether a block is empty would be live across a check.
static void markAll(IRBuilder<> &Builder, const Marks &All) {
  for (Mark Each : All)
    mark(Builder, Each);
}

/// Whichever end a copy starts from, a gap lies between it and the code.
static void addBlock(Marks &All, IRBuilder<> &Builder, Mark Block, Value *Count,
                     unsigned ElementSize = 1) {
  auto [Start, IsWritten] = Block;
  auto *Known = dyn_cast<ConstantInt>(Count);
  if (Known && Known->isZero())
    return;
  // An empty block may have any address, so the stack's stands in for it.
  if (!Known && !isPlainlyData(Start) &&
      !Start->getType()->getPointerAddressSpace())
    Start = Builder.CreateSelect(Builder.CreateIsNull(Count),
                                 Builder.CreateStackSave(), Start);
  All.push_back({Start, IsWritten});
  if (Known && Known->getValue().ule(ranges::Reach / ElementSize))
    return;
  Value *Size = Builder.CreateZExtOrTrunc(Count, Builder.getInt64Ty());
  if (ElementSize != 1)
    Size = Builder.CreateMul(Size, Builder.getInt64(ElementSize));
  Value *End = Builder.CreatePtrAdd(Start, Size);
  All.push_back({Builder.CreatePtrAdd(End, Builder.getInt64(-1)), IsWritten});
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
static void divertPrintf(CallBase &Call, unsigned NumFixed, Kinds Wanted,
                         const symbols::LibcChecks &Checks, Response How) {
  StringRef Format;
  if (getConstantStringInfo(Call.getArgOperand(NumFixed - 1), Format) &&
      Format.find_first_of(Wanted.Reads ? "sSn" : "n", Format.find('%')) ==
          StringRef::npos)
    return;

  LLVMContext &Context = Call.getContext();
  SmallVector<Value *> Arguments = {Call.getCalledOperand()};
  append_range(Arguments, Call.args());
  auto Types = map_to_vector(ArrayRef(Arguments).take_front(NumFixed + 1),
                             [](Value *V) { return V->getType(); });
  FunctionCallee Stub = declareRuntimeFunction(
      *Call.getModule(),
      Checks.PrintfPrefix + Twine(NumFixed) + "_" + nameOf(How),
      FunctionType::get(Call.getType(), Types, /*isVarArg=*/true));

  // The static chain is passed in r10.
  AttributeList Old = Call.getAttributes();
  SmallVector<AttributeSet> Attributes = {
      AttributeSet().addAttribute(Context, Attribute::Nest)};
  for (unsigned I : seq(Call.arg_size()))
    Attributes.push_back(Old.getParamAttrs(I));

  replaceCall(Call, Stub, Arguments)
      .setAttributes(AttributeList::get(Context, Old.getFnAttrs(),
                                        Old.getRetAttrs(), Attributes));
}

static void markCall(CallBase &Call, StringRef Arguments, bool IsWritten,
                     bool OnlyBlocks) {
  IRBuilder<> Builder(&Call);
  Marks All;
  for (auto [I, Role] : enumerate(Arguments)) {
    Mark Pointer = {Call.getArgOperand(I), IsWritten};
    if (isDigit(Role))
      addBlock(All, Builder, Pointer, Call.getArgOperand(Role - '0'));
    else if (Role == 'w')
      addBlock(All, Builder, Pointer, Call.getArgOperand(I + 1),
               /*ElementSize=*/4);
    else if (!OnlyBlocks && (Role == 's' || (Role != '-' && Role != 'd' &&
                                             Call.isMustTailCall())))
      All.push_back(Pointer);
    else if (Role == 'a')
      for (Value *Later : drop_begin(Call.args(), I))
        if (Later->getType()->isPointerTy())
          All.push_back({Later, IsWritten});
  }
  markAll(Builder, All);
}

static void markIntrinsic(MemIntrinsic &Call, Kinds Wanted) {
  auto *Size = dyn_cast<ConstantInt>(Call.getLength());
  if (Size && Size->getValue().ule(LargestInlineCopy))
    return;
  IRBuilder<> Builder(&Call);
  Marks All;
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call); Copy && Wanted.Reads)
    addBlock(All, Builder, {Copy->getRawSource(), /*IsWritten=*/false},
             Call.getLength());
  if (Wanted.Writes)
    addBlock(All, Builder, {Call.getRawDest(), /*IsWritten=*/true},
             Call.getLength());
  markAll(Builder, All);
}

/// The code generator hands an atomic access to libatomic if it is too wide or
/// is not aligned.
static void markAtomic(Instruction &I, Kinds Wanted) {
  std::optional<MemoryLocation> Place = MemoryLocation::getOrNone(&I);
  if (!Place)
    return;
  Align Known =
      TypeSwitch<Instruction *, Align>(&I)
          .Case<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
              [](auto *Access) { return Access->getAlign(); })
          .Default(Align());
  if (Place->Size.getValue() <= std::min<uint64_t>(8, Known.value()))
    return;
  IRBuilder<> Builder(&I);
  auto *Pointer = const_cast<Value *>(Place->Ptr);
  if (Wanted.Reads && !isa<StoreInst>(I))
    mark(Builder, {Pointer, /*IsWritten=*/false});
  if (Wanted.Writes && !isa<LoadInst>(I))
    mark(Builder, {Pointer, /*IsWritten=*/true});
}

/// Whether \p I may become a call to a function with results in memory. The
/// code generator then has that function make the stores that follow.
static bool mayStoreItsResult(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         is_contained({Intrinsic::sin, Intrinsic::cos, Intrinsic::sincos,
                       Intrinsic::sincospi, Intrinsic::modf, Intrinsic::frexp},
                      Call->getIntrinsicID());
}

/// Marks what the code generator may turn into calls.
static void markLibcalls(BasicBlock &Block, Kinds Wanted) {
  bool StoresMayMove = false;
  for (Instruction &I : Block) {
    StoresMayMove |= Wanted.Writes && mayStoreItsResult(I);
    if (auto *Call = dyn_cast<MemIntrinsic>(&I)) {
      markIntrinsic(*Call, Wanted);
    } else if (I.isAtomic()) {
      markAtomic(I, Wanted);
    } else if (auto *Store = dyn_cast<StoreInst>(&I); Store && StoresMayMove) {
      IRBuilder<> Builder(Store);
      mark(Builder, {Store->getPointerOperand(), /*IsWritten=*/true});
    }
  }
}

static void checkStructures(CallBase &Call, StringRef Arguments, bool IsWritten,
                            Kinds Wanted, const symbols::LibcChecks &Checks,
                            Response How) {
  IRBuilder<> Builder(&Call);
  bool ChecksBuffers = IsWritten ? Wanted.Writes : Wanted.Reads;
  for (auto [I, Role] : enumerate(Arguments)) {
    Value *Pointer = Call.getArgOperand(I);
    auto Next = [&, I = I] { return Call.getArgOperand(I + 1); };
    // Whatever reads a format may also write, by %n.
    if (Role == 'F')
      callRuntime(Builder, Checks.Format[How], {Pointer, Next()});
    else if (Role == 'f')
      divertPrintf(Call, I + 1, Wanted, Checks, How);
    else if (Role == 'v' && ChecksBuffers)
      callRuntime(
          Builder, (IsWritten ? Checks.InputIOVector : Checks.IOVector)[How],
          {Pointer, Builder.CreateZExtOrTrunc(Next(), Builder.getInt32Ty())});
    else if (Role == 'm' && ChecksBuffers)
      callRuntime(Builder,
                  (IsWritten ? Checks.InputMessage : Checks.Message)[How],
                  Pointer);
  }
}

/// Gives the entry of \p Call in the table of writers or of readers, if any.
static std::string describe(const CallBase &Call, bool Writes) {
  if (std::string Arguments = describeCxxCall(Call, Writes); !Arguments.empty())
    return Arguments;
  // In C the call's type may differ from the declaration's.
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee || Callee->isIntrinsic() || !Callee->isDeclarationForLinker())
    return "";
  // A declaration with an assembler name has a marker before it.
  std::string Arguments =
      lookUp(Writes ? writtenBy : readBy,
             GlobalValue::dropLLVMManglingEscape(Callee->getName()),
             Call.getFunctionType()->getNumParams());
  return matches(Call, Arguments) ? Arguments : "";
}

/// Calls \p Visit with each call to a library and each of its entries in the
/// tables. The visit for what is read comes last, and may replace the call.
static void
forEachCall(Function &F, Kinds Wanted,
            function_ref<void(CallBase &, StringRef, bool IsWritten)> Visit) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallBase>(&I))
      for (bool IsWritten : {true, false})
        if (IsWritten ? Wanted.Writes : Wanted.Reads)
          if (std::string Arguments = describe(*Call, IsWritten);
              !Arguments.empty())
            Visit(*Call, Arguments, IsWritten);
}

static Kinds markedIn(const Function &F) {
  return {F.hasFnAttribute(ReadsMarkedAttr),
          F.hasFnAttribute(WritesMarkedAttr)};
}

void ranges::markLibcPointers(Function &F, Pointers Wanted) {
  Kinds Done = markedIn(F);
  Kinds New = {!Done.Reads && Wanted != Pointers::Written,
               !Done.Writes && (Wanted == Pointers::Written ||
                                Wanted == Pointers::ReadOrWritten)};
  if (New.Reads)
    F.addFnAttr(ReadsMarkedAttr);
  if (New.Writes)
    F.addFnAttr(WritesMarkedAttr);
  for (BasicBlock &Block : F)
    markLibcalls(Block, New);
  forEachCall(F, New, [&](CallBase &Call, StringRef Arguments, bool IsWritten) {
    markCall(Call, Arguments, IsWritten, Wanted == Pointers::BlocksRead);
  });
}

void ranges::checkLibcStructures(Function &F, const symbols::LibcChecks &Checks,
                                 Response How) {
  if (F.hasFnAttribute(CheckedAttr))
    return;
  F.addFnAttr(CheckedAttr);
  Kinds Wanted = markedIn(F);
  // The formats are in the table of readers.
  forEachCall(F, {/*Reads=*/true, Wanted.Writes},
              [&](CallBase &Call, StringRef Arguments, bool IsWritten) {
                if (!Call.isMustTailCall())
                  checkStructures(Call, Arguments, IsWritten, Wanted, Checks,
                                  How);
              });
}
