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

#include "Host/Plugin.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop::host;

/// Returns the pass of LLVM's that \p When follows.
static AnalysisID passBefore(Stage When) {
  switch (When) {
  case Stage::AfterSelection:
    return &FinalizeISelID;
  case Stage::BeforeRegAlloc:
  case Stage::ReserveRegisters:
    return &TwoAddressInstructionPassID;
  case Stage::BeforeFrameLowering:
    return &RemoveRedundantDebugValuesID;
  case Stage::Layout:
  case Stage::AccessChecks:
  case Stage::Returns:
    return &FuncletLayoutID;
  case Stage::AfterDebugValues:
    return &LiveDebugValuesID;
  case Stage::BeforePrinting:
    return &UnpackMachineBundlesID;
  }
  llvm_unreachable("every stage follows some pass of LLVM's");
}

static void addMachinePasses(TargetMachine &Target, PassManagerBase &Passes,
                             TargetPassConfig *Config) {
  // Clang loads the plugin for the device's half of an offloading compile too.
  if (Target.getTargetTriple().isGPU())
    return;
  CodeGenPipeline Pipeline = buildCodeGenPipeline(Target);
  for (ModulePass *Pass : Pipeline.ModulePasses)
    Passes.add(Pass);
  for (auto [When, ID] : Pipeline.MachinePasses)
    Config->insertPass(passBefore(When), AnalysisID(ID));
}

static RegisterTargetPassConfigCallback MachinePasses(addMachinePasses);

static void addModulePasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        addEarlyPasses(Passes);
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "backstop-request")
          return false;
        addEarlyPasses(Passes);
        return true;
      });
}

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Backstop", BACKSTOP_VERSION,
          addModulePasses};
}
