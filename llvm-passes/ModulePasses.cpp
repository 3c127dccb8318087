//===- ModulePasses.cpp - The two passes over the IR ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ModulePasses.h"
#include "Support/CodeGenGuard.h"
#include "Support/Environment.h"
#include "Support/Registry.h"
#include "Support/StackRestores.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"

using namespace llvm;
using namespace backstop;

namespace {
struct PreparePass : ModulePass {
  static char ID;
  PreparePass() : ModulePass(ID) {}

  StringRef getPassName() const override { return "Backstop Preparation"; }
  bool doInitialization(Module &M) override;
  bool runOnModule(Module &M) override;
};
} // namespace

/// Whether \p M is the device's half of an offloading compile. Clang gives that
/// the host's options, but links it apart, without the runtime.
static bool isForDevice(const Module &M) {
  return M.getTargetTriple().isGPU() || M.getModuleFlag("openmp-device");
}

PreservedAnalyses RequestPass::run(Module &M, ModuleAnalysisManager &) {
  if (isForDevice(M))
    return PreservedAnalyses::all();
  bool Recorded = false;
  for (const MechanismHooks *Each : registeredMechanisms())
    Recorded |= Each->recordRequest(M);
  if (!Recorded)
    return PreservedAnalyses::all();
  recordEnvironment(M);
  for (const MechanismHooks *Each : requestedMechanisms(M))
    Each->beforeOptimization(M);
  addCodeGenGuard(M);
  return PreservedAnalyses::none();
}

/// Runs before the printer writes the object's notes.
bool PreparePass::doInitialization(Module &M) {
  if (isForDevice(M))
    return false;
  // llc, and Clang under -disable-llvm-passes, run no optimiser pass.
  bool Recorded = false;
  for (const MechanismHooks *Each : registeredMechanisms())
    Recorded |= !Each->isRequested(M) && Each->recordRequest(M);
  if (Recorded)
    recordEnvironment(M);
  for (const MechanismHooks *Each : requestedMechanisms(M))
    Each->amendNotes(M);
  return isAnyRequested(M);
}

/// Reports an error, and returns true, if \p Id cannot protect \p M. The driver
/// refuses the same for one command, but LTO merges the results of many.
static bool refuseModule(const Module &M, Mechanism Id) {
  std::string Flag = std::string("-fsanitize=") + nameOf(Id);
  for (const MechanismConflict &Each : MechanismConflicts) {
    if (Each.Refused != Id || !isRequested(M, Each.Other))
      continue;
    M.getContext().emitError(Flag + " and -fsanitize=" + nameOf(Each.Other) +
                             " meet in one module; use one of them for all "
                             "that is optimised at link time");
    return true;
  }
  if (!hasCodeFor(M, Environment::Kernel) || supports(Id, Environment::Kernel))
    return false;
  M.getContext().emitError(
      Flag + " needs Backstop's runtime library, which kernel code cannot use");
  return true;
}

bool PreparePass::runOnModule(Module &M) {
  bool Changed = removeCodeGenGuard(M);
  MechanismList Requested = requestedMechanisms(M);
  erase_if(Requested, [&](const MechanismHooks *Each) {
    return refuseModule(M, Each->id());
  });
  if (!Requested.empty())
    fenceStackRestores(M);
  for (auto Step : {&MechanismHooks::prepareFirst, &MechanismHooks::prepare,
                    &MechanismHooks::prepareLast})
    for (const MechanismHooks *Each : Requested)
      (Each->*Step)(M);
  return Changed || !Requested.empty();
}

char PreparePass::ID = 0;

ModulePass *backstop::createPreparePass() { return new PreparePass(); }
