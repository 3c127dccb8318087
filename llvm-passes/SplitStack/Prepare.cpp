//===- Prepare.cpp - Ready a module for the split stack -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Prepare.h"
#include "Host/Internals.h"
#include "RangeChecks/LibcCalls.h"
#include "RangeChecks/Sharing.h"
#include "SplitStack/Entries.h"
#include "SplitStack/Isolation.h"
#include "SplitStack/Legalize.h"
#include "SplitStack/Outcome.h"
#include "SplitStack/ReturnsTwice.h"
#include "SplitStack/Shortcuts.h"
#include "SplitStack/TaskSwitches.h"
#include "Support/Runtime.h"
#include "Support/StackNotes.h"
#include "X86/Assembly.h"
#include "abi/Symbols.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <set>

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

/// The loader may run an ifunc's resolver, which is not protected, before it
/// has filled in the procedure linkage table.
static void bindCalleesEarly(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Callee = Call->getCalledFunction();
          Callee && !Callee->isIntrinsic())
        Callee->addFnAttr(Attribute::NonLazyBind);
}

/// Removes the calls that the code generator would, as their thunks could refer
/// to functions that are meant not to exist.
static void removeDeadCalls(Function &F, const TargetLibraryInfoImpl &Library) {
  lowerConstantIntrinsics(F, TargetLibraryInfo(Library, &F), /*DT=*/nullptr);
  EliminateUnreachableBlocks(F);
}

static const char *constructorFor(const Settings &Wanted) {
  switch (Wanted.Isolates) {
  case Isolation::None:
    return symbols::SplitStackInit;
  case Isolation::Writes:
    return symbols::SplitStackInitWritesIsolated[Wanted.OnViolation];
  case Isolation::All:
    return symbols::SplitStackInitIsolated[Wanted.OnViolation];
  }
  llvm_unreachable("unknown isolation");
}

void splitstack::prepareModule(Module &M) {
  // An unwinder pops pushed arguments on its way to a landing pad, and it would
  // do that on the return stack.
  host::storeArgumentsInsteadOfPushing();
  noteCallsThatReturnTwice(M);
  const bool MayCopyStacks = mayCopyStacks(M);
  std::set<std::string> Constructors;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclarationForLinker())
      continue;
    setOutcome(*F, findReasonToSkip(*F).value_or(Outcome::TwoEntries));
    if (!isProtected(*F)) {
      bindCalleesEarly(*F);
      continue;
    }
    if (F->hasFnAttribute(ThunkAttr))
      continue;
    // The outliner runs later, and would add calls.
    F->addFnAttr("nooutline");
    x86::frameCallsInAssembly(*F);
    checkTaskSwitches(*F, MayCopyStacks);
    legalize(*F);

    Settings Wanted = settingsOf(*F);
    Constructors.insert(constructorFor(Wanted));
    if (!Wanted.isIsolated())
      continue;
    F->addFnAttr(Attribute::NoRedZone);
    ranges::markLibcPointers(*F, Wanted.Isolates == Isolation::All
                                     ? ranges::Pointers::ReadOrWritten
                                     : ranges::Pointers::Written);
    ranges::offerRegion(*F, returnStacks(*F));
  }
  for (const std::string &Symbol : Constructors)
    addRuntimeConstructor(M, Symbol);
  if (!Constructors.empty())
    noteFibreStacks(M);
}

void splitstack::prepareCalls(Module &M) {
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  for (Function &F : M) {
    if (!isProtected(F) || F.hasFnAttribute(ThunkAttr))
      continue;
    removeDeadCalls(F, Library);
    if (Settings Wanted = settingsOf(F); Wanted.isIsolated())
      ranges::checkLibcStructures(F, symbols::SplitStackLibcChecks,
                                  Wanted.OnViolation);
  }
  markShortcuts(M, Library);
  createEntries(M, Library);
}
