//===- Plugin.cpp - The plugin's entry points -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Adds Backstop's passes to whichever program loads the plugin: Clang, lld,
// opt or llc. They do nothing to a module that does not ask for them.
//
//===----------------------------------------------------------------------===//

#include "APX.h"
#include "DeadEnds.h"
#include "Diversify/DiversifyPass.h"
#include "ModulePasses.h"
#include "ShadowStack/ShadowStackPass.h"
#include "SplitStack/Calls.h"
#include "SplitStack/DebugValues.h"
#include "SplitStack/Reserve.h"
#include "SplitStack/SplitStackPass.h"
#include "Support/FunctionRecords.h"
#include "XOM/XOMPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;

static void addMachinePasses(TargetMachine &Target, PassManagerBase &Passes,
                             TargetPassConfig *Config) {
  // Clang loads the plugin for the device's half of an offloading compile too.
  if (Target.getTargetTriple().isGPU())
    return;
  Passes.add(createPreparePass());
  Passes.add(createDisableAPXPass(Target));
  Config->insertPass(&FinalizeISelID, &splitstack::MarkCallsPassID);
  Config->insertPass(&TwoAddressInstructionPassID, &diversify::EarlyPassID);
  Config->insertPass(&TwoAddressInstructionPassID, &splitstack::PinPassID);
  Config->insertPass(&RemoveRedundantDebugValuesID, &splitstack::ReleasePassID);
  // Frames, layout and exits are final here, while debug values and unwind
  // information are still to be worked out.
  Config->insertPass(&FuncletLayoutID, &diversify::LayoutPassID);
  Config->insertPass(&FuncletLayoutID, &DeadEndsPassID);
  // Range checks come next, so that the shadow stack knows which registers
  // they take, and its own reads get none.
  Config->insertPass(&FuncletLayoutID, &xom::MachinePassID);
  Config->insertPass(&FuncletLayoutID, &shadowstack::MachinePassID);
  Config->insertPass(&FuncletLayoutID, &splitstack::MachinePassID);
  Config->insertPass(&LiveDebugValuesID, &splitstack::DebugValuesPassID);
  Config->insertPass(&UnpackMachineBundlesID, &diversify::FinishPassID);
  Config->insertPass(&UnpackMachineBundlesID, &RecordWriterID);
}

static RegisterTargetPassConfigCallback MachinePasses(addMachinePasses);

static void addModulePasses(PassBuilder &Builder) {
  // Before inlining, while each function is still as the user wrote it.
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(RequestPass());
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "backstop-request")
          return false;
        Passes.addPass(RequestPass());
        return true;
      });
}

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Backstop", BACKSTOP_VERSION,
          addModulePasses};
}
