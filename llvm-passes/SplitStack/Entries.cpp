//===- Entries.cpp - Symbols for protected callers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Entries.h"
#include "SplitStack/Outcome.h"
#include "Support/Functions.h"
#include "abi/Sections.h"
#include "abi/Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/MC/MCSymbolELF.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static std::string nameFor(const GlobalValue &Symbol, StringRef Suffix) {
  return (GlobalValue::dropLLVMManglingEscape(Symbol.getName()) + Suffix).str();
}

static bool isCallFromProtectedCode(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U) && isProtected(*Call->getFunction()) &&
         !Call->hasFnAttr(Attribute::ReturnsTwice);
}

static bool isODR(const GlobalValue &Symbol) {
  return Symbol.hasLinkOnceODRLinkage() || Symbol.hasWeakODRLinkage();
}

/// Gives the protected copies of each inline function a COMDAT group of their
/// own, so that one of them is always kept. Returns the new groups.
static SmallPtrSet<const Comdat *, 16> regroupInlineFunctions(Module &M) {
  SmallPtrSet<const Comdat *, 16> Seen, Created;
  for (Function &F : M) {
    Comdat *Old = F.getComdat();
    if (!Old || Created.contains(Old) || !Seen.insert(Old).second ||
        !all_of(Old->getUsers(), [](const GlobalObject *Member) {
          const auto *Each = dyn_cast<Function>(Member);
          // A static variable may hold the labels of the other copy.
          return Each && isODR(*Each) && isProtected(*Each) &&
                 !hasLabels(*Each);
        }))
      continue;
    Comdat *New =
        M.getOrInsertComdat((Old->getName() + symbols::SplitSuffix).str());
    New->setSelectionKind(Old->getSelectionKind());
    for (GlobalObject *Member : to_vector(Old->getUsers()))
      Member->setComdat(New);
    Created.insert(New);
  }
  return Created;
}

static void nameSplitEntry(Function &F, const Twine &Symbol,
                           GlobalValue::LinkageTypes Linkage) {
  GlobalAlias *Alias = GlobalAlias::create(Linkage, Symbol, &F);
  if (!Alias->hasLocalLinkage())
    Alias->setVisibility(GlobalValue::HiddenVisibility);
}

/// Names the split entry of \p Symbol, which is \p F or an alias of it, if a
/// call to that symbol may always go there.
static void publish(GlobalValue &Symbol, Function &F, bool IsAlwaysKept) {
  if (isODR(Symbol) && IsAlwaysKept) {
    nameSplitEntry(F, nameFor(Symbol, symbols::SplitSuffix),
                   GlobalValue::WeakODRLinkage);
    return;
  }
  bool IsExported =
      Symbol.hasExternalLinkage() && Symbol.isDSOLocal() && IsAlwaysKept;
  if (IsExported)
    nameSplitEntry(F, nameFor(Symbol, symbols::SplitSuffix),
                   GlobalValue::ExternalLinkage);
  // The file's own calls name a symbol wherever they would without the split
  // stack, so that a link can redirect them.
  const Module &M = *F.getParent();
  bool CallsLocalAlias = IsExported && Symbol.canBenefitFromLocalAlias() &&
                         M.getPICLevel() != PICLevel::NotPIC &&
                         M.getPIELevel() == PIELevel::Default;
  if (CallsLocalAlias || Symbol.hasLocalLinkage())
    nameSplitEntry(F, nameFor(Symbol, ".split.local"),
                   GlobalValue::PrivateLinkage);
}

/// Whether \p M's assembly may give \p Symbol a meaning of its own. kcfi only
/// defines a constant there, whose name ends in the function's.
static bool isNamedInAssembly(const Module &M, StringRef Symbol) {
  StringRef Text = M.getModuleInlineAsm();
  return Text.count(Symbol) > Text.count(("__kcfi_typeid_" + Symbol).str());
}

/// Whether calls name \p Callee, and that means the same in every file.
static bool canShareThunk(const GlobalValue &Callee) {
  StringRef Symbol = GlobalValue::dropLLVMManglingEscape(Callee.getName());
  return Callee.getParent()->getCodeModel() != CodeModel::Large &&
         !isa<GlobalIFunc>(Callee) && !Callee.hasLocalLinkage() &&
         !Callee.hasExternalWeakLinkage() && !Symbol.contains('@') &&
         !isNamedInAssembly(*Callee.getParent(), Symbol);
}

/// Whether the code generator may call \p F behind the IR's back.
static bool isLibcall(const Function &F) {
  return !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(F.getName())
              .empty();
}

/// A call to such a function gets no thunk, which would only add a jump.
static bool isUsuallyInLibrary(const GlobalValue &Callee,
                               const TargetLibraryInfoImpl &Library) {
  LibFunc Which = NotLibFunc;
  return Callee.isDeclarationForLinker() &&
         Library.getLibFunc(Callee.getName(), Which);
}

static void createThunk(GlobalValue &Callee) {
  Module &M = *Callee.getParent();
  auto *Type = FunctionType::get(Type::getVoidTy(M.getContext()), false);
  Function *Thunk = Function::Create(Type, GlobalValue::WeakODRLinkage,
                                     nameFor(Callee, symbols::SplitSuffix), M);
  Thunk->setVisibility(GlobalValue::HiddenVisibility);
  Thunk->setComdat(M.getOrInsertComdat(nameFor(Callee, ".thunk")));
  Thunk->setUWTableKind(M.getUwtable());
  Thunk->addFnAttr(ThunkAttr, Callee.getName());
  Thunk->addFnAttr(Attribute::OptimizeForSize);
  // Exception tables leave out the calls to a function that cannot throw.
  if (auto *F = dyn_cast<Function>(&Callee); F && F->doesNotThrow())
    Thunk->setDoesNotThrow();
  setOutcome(*Thunk, Outcome::OneEntry);
  // The machine pass turns this into a jump. A call in the IR would be dropped
  // if the callee has no side effects.
  ReturnInst::Create(M.getContext(),
                     BasicBlock::Create(M.getContext(), "", Thunk));
  // The driver finds the thunk by this name, even if an entry has replaced it.
  GlobalAlias *Name = GlobalAlias::create(nameFor(Callee, ".thunk"), Thunk);
  Name->setVisibility(GlobalValue::HiddenVisibility);

  // A partial link may keep another file's thunk, whose target objcopy has
  // renamed. This pair lets the driver notice. The final link drops it.
  Constant *Pair = ConstantStruct::getAnon({Name, &Callee});
  auto *Note = new GlobalVariable(M, Pair->getType(), /*isConstant=*/true,
                                  GlobalValue::PrivateLinkage, Pair, "callee");
  Note->setSection(sections::Callees);
  Note->setMetadata(LLVMContext::MD_exclude, MDNode::get(M.getContext(), {}));
}

void splitstack::createEntries(Module &M,
                               const TargetLibraryInfoImpl &Library) {
  SmallVector<Function *> TwoEntries;
  SetVector<GlobalValue *> Callees;
  for (Function &F : M) {
    if (isProtected(F)) {
      F.removeDeadConstantUsers();
      if (!F.hasName())
        F.setName("anonymous");
      // The large code model makes every call through a register.
      if (F.hasLocalLinkage() && M.getCodeModel() != CodeModel::Large &&
          !isLibcall(F) && all_of(F.uses(), isCallFromProtectedCode))
        setOutcome(F, Outcome::OneEntry);
      else
        TwoEntries.push_back(&F);
    }
    if (!F.isIntrinsic() && any_of(F.uses(), isCallFromProtectedCode))
      Callees.insert(&F);
  }
  SmallVector<GlobalAlias *> Aliases(make_pointer_range(M.aliases()));
  for (GlobalValue &Other : concat<GlobalValue>(M.aliases(), M.ifuncs()))
    if (any_of(Other.uses(), isCallFromProtectedCode))
      Callees.insert(&Other);

  SmallPtrSet<const Comdat *, 16> Regrouped = regroupInlineFunctions(M);
  auto IsAlwaysKept = [&](const Function &F) {
    return !F.hasComdat() || Regrouped.contains(F.getComdat());
  };
  for (Function *F : TwoEntries)
    publish(*F, *F, IsAlwaysKept(*F));
  for (GlobalAlias *Alias : Aliases)
    if (auto *F = dyn_cast<Function>(Alias->getAliasee()); F && isProtected(*F))
      publish(*Alias, *F, IsAlwaysKept(*F));
  for (GlobalValue *Callee : Callees)
    if (!splitEntryOf(*Callee) && canShareThunk(*Callee) &&
        !isUsuallyInLibrary(*Callee, Library))
      createThunk(*Callee);
}

void splitstack::markSplitEntriesAsLabels(const MachineFunction &MF) {
  for (const User *Each : MF.getFunction().users())
    if (const auto *Entry = dyn_cast<GlobalAlias>(Each);
        Entry && Entry->getName().ends_with(symbols::SplitSuffix))
      static_cast<MCSymbolELF *>(MF.getTarget().getSymbol(Entry))
          ->setSize(MCConstantExpr::create(0, MF.getContext()));
}

bool splitstack::isThunk(const GlobalValue &Entry) {
  const auto *F = dyn_cast<Function>(&Entry);
  return F && F->hasFnAttribute(ThunkAttr) &&
         outcomeOf(*F) == Outcome::OneEntry;
}

const GlobalValue *splitstack::splitEntryOf(const GlobalValue &Callee) {
  if (const auto *F = dyn_cast<Function>(&Callee))
    if (outcomeOf(*F) == Outcome::OneEntry)
      return F;
  const Module &M = *Callee.getParent();
  const GlobalValue *Local = M.getNamedValue(nameFor(Callee, ".split.local"));
  return Local ? Local : M.getNamedValue(nameFor(Callee, symbols::SplitSuffix));
}
