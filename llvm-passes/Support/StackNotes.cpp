//===- StackNotes.cpp - Tell the runtime about new stacks -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/StackNotes.h"
#include "abi/Symbols.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;

/// Where a ucontext_t has the start and the size of its stack.
static constexpr unsigned StackInContext = 16, SizeInContext = 32;

/// Calls \p Note before each call of the library function \p Name, if the call
/// has \p Count arguments or more and a pointer as number \p Pointer.
static void
beforeEachCall(Module &M, StringRef Name, unsigned Count, unsigned Pointer,
               function_ref<void(IRBuilder<> &, Value *, CallBase &)> Note) {
  Function *F = M.getFunction(Name);
  if (!F || !F->isDeclaration())
    return;
  for (Use &U : F->uses()) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    if (!Call || !Call->isCallee(&U) || Call->arg_size() < Count ||
        !Call->getArgOperand(Pointer)->getType()->isPointerTy())
      continue;
    IRBuilder<> B(Call);
    Note(B, Call->getArgOperand(Pointer), *Call);
  }
}

static void callRuntime(IRBuilder<> &B, StringRef Name,
                        ArrayRef<Value *> Arguments) {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Name, FunctionType::get(B.getVoidTy(), Types, /*isVarArg=*/false));
  B.CreateCall(Callee, Arguments)->setDoesNotThrow();
}

static void noteBelow(IRBuilder<> &B, Value *Top, Value *Size) {
  callRuntime(B, symbols::NoteStack,
              {B.CreatePtrAdd(Top, B.CreateNeg(Size)), Size});
}

void backstop::noteFibreStacks(Module &M) {
  beforeEachCall(M, "makecontext", 3, 0, [](auto &B, Value *Context, auto &) {
    auto Load = [&](Type *Of, unsigned Offset) {
      return B.CreateLoad(Of, B.CreatePtrAdd(Context, B.getInt64(Offset)));
    };
    callRuntime(B, symbols::NoteStack,
                {Load(B.getPtrTy(), StackInContext),
                 Load(B.getInt64Ty(), SizeInContext)});
  });
  // Boost.Context's headers make this call.
  beforeEachCall(M, "make_fcontext", 3, 0, [](auto &B, Value *Top, auto &Call) {
    if (Value *Size = Call.getArgOperand(1); Size->getType()->isIntegerTy(64))
      noteBelow(B, Top, Size);
  });
}

void backstop::noteSignalAndCloneStacks(Module &M) {
  beforeEachCall(M, "sigaltstack", 2, 0, [](auto &B, Value *Stack, auto &) {
    callRuntime(B, symbols::ShadowStackNoteSignalStack, {Stack});
  });
  beforeEachCall(M, "clone", 4, 1, [](auto &B, Value *Top, auto &Call) {
    callRuntime(B, symbols::ShadowStackNoteClone, {Top, Call.getArgOperand(2)});
  });
}
