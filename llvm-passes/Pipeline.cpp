//===- Pipeline.cpp - The passes, in order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lists the passes that all mechanisms share. Each mechanism adds its own
// through Support/Registry.h.
//
//===----------------------------------------------------------------------===//

#include "APX.h"
#include "Host/Plugin.h"
#include "ModulePasses.h"
#include "Support/FunctionRecords.h"
#include "Support/Registry.h"
#include "TrapUnreachable.h"

using namespace llvm;
using namespace backstop;

void host::addEarlyPasses(ModulePassManager &Passes) {
  Passes.addPass(RequestPass());
}

host::CodeGenPipeline host::buildCodeGenPipeline(const TargetMachine &Target) {
  CodeGenPipeline Passes;
  Passes.ModulePasses = {createPreparePass(), createDisableAPXPass(Target)};
  for (const MechanismHooks *Each : registeredMechanisms())
    Each->addMachinePasses(Passes);
  // Each of these comes last in its stage.
  Passes.add(Stage::Layout, TrapUnreachablePassID);
  Passes.add(Stage::BeforePrinting, RecordWriterID);
  return Passes;
}
