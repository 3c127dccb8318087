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

#include "Diversify/DiversifyPass.h"
#include "Diversify/Prepare.h"
#include "Diversify/Request.h"
#include "ShadowStack/Prepare.h"
#include "ShadowStack/Request.h"
#include "ShadowStack/ShadowStackPass.h"
#include "SplitStack/DebugValues.h"
#include "SplitStack/Prepare.h"
#include "SplitStack/Request.h"
#include "SplitStack/Reserve.h"
#include "SplitStack/SplitStackPass.h"
#include "Support/FunctionRecords.h"
#include "XOM/Prepare.h"
#include "XOM/Request.h"
#include "XOM/XOMPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;
using namespace backstop;

static void addMachinePasses(TargetMachine &, PassManagerBase &Passes,
                             TargetPassConfig *Config) {
  Passes.add(diversify::createPreparePass());
  Passes.add(shadowstack::createPreparePass());
  Passes.add(splitstack::createPreparePass());
  Passes.add(xom::createPreparePass());
  Passes.add(splitstack::createEntriesPass());
  Config->insertPass(&TwoAddressInstructionPassID, &diversify::EarlyPassID);
  Config->insertPass(&TwoAddressInstructionPassID, &splitstack::PinPassID);
  Config->insertPass(&RemoveRedundantDebugValuesID, &splitstack::ReleasePassID);
  // Frames, layout and exits are final here, while debug values and unwind
  // information are still to be worked out.
  Config->insertPass(&FuncletLayoutID, &diversify::LayoutPassID);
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

static void addRequestPasses(ModulePassManager &Passes) {
  Passes.addPass(diversify::RequestPass());
  Passes.addPass(shadowstack::RequestPass());
  Passes.addPass(splitstack::RequestPass());
  Passes.addPass(xom::RequestPass());
}

static void addModulePasses(PassBuilder &Builder) {
  // Before inlining, while each function is still as the user wrote it.
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        addRequestPasses(Passes);
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "backstop-request")
          return false;
        addRequestPasses(Passes);
        return true;
      });
}

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Backstop", BACKSTOP_VERSION,
          addModulePasses};
}
