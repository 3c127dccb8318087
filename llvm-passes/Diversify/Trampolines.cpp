//===- Trampolines.cpp - Pointers that do not point into the code ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Trampolines.h"
#include "Diversify/Replace.h"
#include "Diversify/Request.h"
#include "Support/Functions.h"
#include "X86/Builder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

static constexpr StringLiteral BodyAttr = "backstop-diversify-body";

StringRef diversify::reasonNotToHide(const Function &F) {
  Settings Wanted = settingsOf(F);
  if (Wanted.Excluded || Wanted.ExcludedFromHiding)
    return "it is excluded";
  if (F.hasFnAttribute(Attribute::Naked) || F.hasPrologueData() ||
      F.hasPrefixData())
    return "its first bytes are its own affair";
  if (F.hasSection())
    return "it has a section of its own";
  if (any_of(F.users(), IsaPred<GlobalIFunc>))
    return "it resolves an ifunc";
  return {};
}

static bool isCall(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U);
}

bool diversify::isTrampoline(const Function &F) {
  return F.hasFnAttribute(ThunkAttr) && F.hasFnAttribute(Attribute::Naked);
}

bool diversify::isPointedTo(const Function &F) {
  return !F.hasFnAttribute(BodyAttr) &&
         (!F.hasLocalLinkage() || !all_of(F.uses(), isCall));
}

/// Returns the attributes of \p F that matter to its callers or to Backstop.
static AttributeList attributesForTrampoline(const Function &F) {
  AttributeList All = F.getAttributes();
  AttrBuilder Kept(F.getContext());
  for (Attribute Each : All.getFnAttrs())
    if (Each.isStringAttribute()
            ? Each.getKindAsString().starts_with("backstop-") ||
                  is_contained({"target-cpu", "target-features",
                                "no_caller_saved_registers",
                                "no_callee_saved_registers"},
                               Each.getKindAsString())
            : is_contained({Attribute::NoUnwind, Attribute::UWTable,
                            Attribute::ReturnsTwice, Attribute::NoCfCheck},
                           Each.getKindAsEnum()))
      Kept.addAttribute(Each);
  Kept.addAttribute(Attribute::Naked).addAttribute(Attribute::OptimizeForSize);
  // This makes the definition inexact. Otherwise interprocedural register
  // allocation would tell callers that the function changes no register.
  Kept.addAttribute(Attribute::NoBuiltin);
  return All.removeFnAttributes(F.getContext())
      .addFnAttributes(F.getContext(), Kept);
}

static Function *createTrampoline(Function &F) {
  Module &M = *F.getParent();
  Function *Trampoline =
      Function::Create(F.getFunctionType(), F.getLinkage(), "", M);
  Trampoline->copyAttributesFrom(&F);
  Trampoline->setPersonalityFn(nullptr);
  Trampoline->setAttributes(attributesForTrampoline(F));
  Trampoline->setComdat(F.getComdat());
  // Checked calls look for these type hashes just before their target.
  for (unsigned Kind :
       {LLVMContext::MD_func_sanitize, LLVMContext::MD_kcfi_type}) {
    Trampoline->setMetadata(Kind, F.getMetadata(Kind));
    F.setMetadata(Kind, nullptr);
  }
  // The machine pass adds the jump. A call here would touch the arguments.
  new UnreachableInst(M.getContext(),
                      BasicBlock::Create(M.getContext(), "", Trampoline));

  Trampoline->takeName(&F);
  F.setName(GlobalValue::dropLLVMManglingEscape(Trampoline->getName()) +
            ".body");
  Trampoline->addFnAttr(ThunkAttr, F.getName());
  F.addFnAttr(BodyAttr);
  F.setLinkage(GlobalValue::InternalLinkage);
  return Trampoline;
}

void diversify::createTrampolines(Module &M) {
  SmallVector<GlobalValue *> Bodies;
  for (Function &F : M) {
    F.removeDeadConstantUsers();
    if (!F.isDeclarationForLinker() && settingsOf(F).HidesPointers &&
        isPointedTo(F) && reasonNotToHide(F).empty())
      Bodies.push_back(&F);
  }
  // Calls go to the trampoline too, so that a probe there sees them all.
  SmallVector<Replacement> Replacements;
  for (GlobalValue *Body : Bodies) {
    auto &F = cast<Function>(*Body);
    Replacements.emplace_back(&F, createTrampoline(F));
    // A label must not follow its function's name.
    for (BasicBlock &Block : F)
      if (BlockAddress *Label = BlockAddress::lookup(&Block))
        Replacements.emplace_back(Label, Label);
  }
  replaceConstants(Replacements);
  // Other passes must not think that they see all of a body's callers.
  if (!Bodies.empty())
    appendToCompilerUsed(M, Bodies);
}

void diversify::fillTrampoline(const x86::ISA &X86, MachineFunction &MF) {
  assert(isTrampoline(MF.getFunction()) &&
         "only a trampoline has a body to jump to");
  MachineBasicBlock &MBB = MF.back();
  x86::Builder(X86, MBB, MBB.end())
      .build(X86.TAILJMPd64)
      .addGlobalAddress(targetOfThunk(MF.getFunction()));
}
