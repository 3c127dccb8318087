//===- APX.cpp - Keep Intel's APX out of protected code -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "APX.h"
#include "Support/Registry.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;

static constexpr StringLiteral WithoutAPX =
    "-egpr,-push2pop2,-ppx,-ndd,-ccmp,-nf,-cf,-zu";

namespace {
class DisableAPXPass : public ModulePass {
public:
  static char ID;
  explicit DisableAPXPass(const TargetMachine &Target)
      : ModulePass(ID), Target(Target) {}

  StringRef getPassName() const override { return "Backstop Disable APX"; }
  bool runOnModule(Module &M) override;

private:
  bool hasAPX(StringRef CPU);

  const TargetMachine &Target;
  StringMap<bool> KnownCPUs;
};
} // namespace

bool DisableAPXPass::hasAPX(StringRef CPU) {
  auto [Entry, IsNew] = KnownCPUs.try_emplace(CPU);
  if (IsNew) {
    std::unique_ptr<MCSubtargetInfo> Info(
        Target.getTarget().createMCSubtargetInfo(Target.getTargetTriple(), CPU,
                                                 ""));
    Entry->second = !Info->checkFeatures(WithoutAPX);
  }
  return Entry->second;
}

/// The processor that \p F was compiled for. Clang gives a version from
/// target_clones that processor's features, and says which only in its name.
static StringRef processorOf(const Function &F, const MCSubtargetInfo &Info) {
  StringRef Clone = F.getName().split(".arch_").second.split('.').first;
  return Info.isCPUStringValid(Clone) ? Clone : Info.getCPU();
}

bool DisableAPXPass::runOnModule(Module &M) {
  if (!isAnyRequested(M) || !Target.getTargetTriple().isX86())
    return false;
  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclarationForLinker() ||
        F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation))
      continue;
    const TargetSubtargetInfo &Subtarget = *Target.getSubtargetImpl(F);
    if (Subtarget.checkFeatures(WithoutAPX))
      continue;
    if (!hasAPX(processorOf(F, Subtarget)))
      M.getContext().diagnose(DiagnosticInfoUnsupported(
          F,
          "Backstop cannot protect '" + F.getName() +
              "': it asks for APX; remove that from its target features, or "
              "give it the attribute disable_sanitizer_instrumentation",
          F.getSubprogram()));
    StringRef Features = Subtarget.getFeatureString();
    F.addFnAttr("target-features",
                (Features + (Features.empty() ? "" : ",") + WithoutAPX).str());
    Changed = true;
  }
  return Changed;
}

char DisableAPXPass::ID = 0;

ModulePass *backstop::createDisableAPXPass(const TargetMachine &Target) {
  return new DisableAPXPass(Target);
}
