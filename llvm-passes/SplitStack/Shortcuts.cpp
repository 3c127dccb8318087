//===- Shortcuts.cpp - Calls to libc that need not cross ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Shortcuts.h"
#include "SplitStack/Entries.h"
#include "abi/Symbols.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;

static constexpr StringLiteral ShortcutAttr = "backstop-splitstack-shortcut";

static const char *routineFor(StringRef Callee) {
  return StringSwitch<const char *>(Callee)
      .Case("bcmp", symbols::SplitStackCallBcmp)
      .Cases({"memcpy", "memmove"}, symbols::SplitStackCallMemmove)
      .Case("memset", symbols::SplitStackCallMemset)
      .Case("strcmp", symbols::SplitStackCallStrcmp)
      .Default(nullptr);
}

void splitstack::markShortcuts(Module &M,
                               const TargetLibraryInfoImpl &Library) {
  for (Function &F : M) {
    auto IsOtherCall = [&](const User *U) {
      const auto *Call = dyn_cast<CallBase>(U);
      return Call && Call->getCalledOperand() == &F &&
             (Call->isNoBuiltin() || !Call->getCalledFunction() ||
              Call->getCallingConv() != CallingConv::C);
    };
    // A program may use such a name for a function of another type.
    if (LibFunc Which = NotLibFunc; routineFor(F.getName()) &&
                                    Library.getLibFunc(F, Which) &&
                                    none_of(F.users(), IsOtherCall))
      F.addFnAttr(ShortcutAttr);
  }
}

const char *splitstack::findShortcut(const MachineOperand &Target) {
  // The code generator's own calls have only a name.
  StringRef Callee = Target.isSymbol() ? Target.getSymbolName() : "";
  if (Target.isGlobal())
    if (const auto *F = dyn_cast<Function>(Target.getGlobal());
        F && F->hasFnAttribute(ShortcutAttr))
      Callee = F->getName();
  const Function &Caller = Target.getParent()->getMF()->getFunction();
  if (Caller.hasOptNone() || isThunk(Caller) ||
      Caller.hasFnAttribute("no-builtins") ||
      Caller.hasFnAttribute(("no-builtin-" + Callee).str()))
    return nullptr;
  return routineFor(Callee);
}
