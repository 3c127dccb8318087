//===- Prepare.cpp - Ready a module for the shadow stack ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Prepare.h"
#include "ShadowStack/Outcome.h"
#include "ShadowStack/SegmentWrites.h"
#include "Support/CalleeOrder.h"
#include "Support/Environment.h"
#include "Support/Runtime.h"
#include "Support/StackNotes.h"
#include "X86/Assembly.h"
#include "abi/Symbols.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

void shadowstack::amendNotes(Module &M) {
  // A return by a jump leaves its entry on a hardware shadow stack, so the
  // object must not claim to be fit for one.
  if (anyFunctionHas(M, &Settings::Jump, true))
    dropFlag(M, "cf-protection-return");
}

void shadowstack::prepareModule(Module &M) {
  bool InKernel = hasCodeFor(M, Environment::Kernel);
  bool NeedsRuntime = !M.ifunc_empty();
  for (Function &F : M) {
    if (F.isDeclaration() || reasonToSkip(F))
      continue;
    // The outliner runs later, and would move stores behind an unchecked
    // return.
    F.addFnAttr("nooutline");
    if (InKernel)
      continue;
    NeedsRuntime = true;
    // A call without a frame would put two return addresses one word apart, and
    // they would share part of a slot.
    x86::frameCallsInAssembly(F);
    if (!settingsOf(F).Traditional)
      checkBaseAfterWrites(F);
  }
  // A kernel sets its own shadows up, and its callers rely on no callee.
  if (InKernel)
    return;
  if (NeedsRuntime && anyFunctionHas(M, &Settings::Traditional, false))
    addRuntimeConstructor(M, isLibraryCode(M)
                                 ? symbols::ShadowStackInit
                                 : symbols::ShadowStackInitExecutable);
  if (anyFunctionHas(M, &Settings::Traditional, true))
    addRuntimeConstructor(M, symbols::ShadowStackInitTraditional);
  if (NeedsRuntime) {
    noteFibreStacks(M);
    noteSignalAndCloneStacks(M);
  }
  orderCalleesFirst(M);
}
