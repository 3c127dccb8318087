//===- ModulePasses.cpp - The two passes over the IR ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ModulePasses.h"
#include "Diversify/Prepare.h"
#include "Diversify/Request.h"
#include "RangeChecks/CxxLibrary.h"
#include "ShadowStack/Prepare.h"
#include "ShadowStack/Request.h"
#include "SplitStack/Prepare.h"
#include "SplitStack/Request.h"
#include "Support/CodeGenGuard.h"
#include "XOM/Prepare.h"
#include "XOM/Request.h"
#include "llvm/Pass.h"

using namespace llvm;
using namespace backstop;

namespace {
struct Steps {
  /// Records the options. Returns false if they ask for nothing.
  bool (*Record)(Module &);
  bool (*IsRequested)(const Module &);
  void (*Prepare)(Module &);
};

struct PreparePass : ModulePass {
  static char ID;
  PreparePass() : ModulePass(ID) {}

  StringRef getPassName() const override { return "Backstop Preparation"; }
  bool doInitialization(Module &M) override;
  bool runOnModule(Module &M) override;
};
} // namespace

/// Diversification comes first, so that the others see its trampolines. The
/// split stack offers its region to the range checks of xom, which follows.
static constexpr Steps Mechanisms[] = {
    {diversify::recordRequest, diversify::isRequested,
     diversify::prepareModule},
    {shadowstack::recordRequest, shadowstack::isRequested,
     shadowstack::prepareModule},
    {splitstack::recordRequest, splitstack::isRequested,
     splitstack::prepareModule},
    {xom::recordRequest, xom::isRequested, xom::prepareModule}};

bool backstop::isAnyRequested(const Module &M) {
  return any_of(Mechanisms,
                [&](const Steps &Each) { return Each.IsRequested(M); });
}

/// Whether \p M is the device's half of an offloading compile. Clang gives that
/// the host's options, but links it apart, without the runtime.
static bool isForDevice(const Module &M) {
  return M.getTargetTriple().isGPU() || M.getModuleFlag("openmp-device");
}

PreservedAnalyses RequestPass::run(Module &M, ModuleAnalysisManager &) {
  if (isForDevice(M))
    return PreservedAnalyses::all();
  bool Recorded = false;
  for (const Steps &Each : Mechanisms)
    Recorded |= Each.Record(M);
  if (!Recorded)
    return PreservedAnalyses::all();
  if (xom::isRequested(M) || splitstack::isRequested(M))
    ranges::tagStreamBufferCalls(M);
  addCodeGenGuard(M);
  return PreservedAnalyses::none();
}

/// Runs before the printer writes the object's notes.
bool PreparePass::doInitialization(Module &M) {
  if (isForDevice(M))
    return false;
  bool Changed = false;
  // llc, and Clang under -disable-llvm-passes, run no optimiser pass.
  for (const Steps &Each : Mechanisms)
    Changed |= Each.IsRequested(M) || Each.Record(M);
  if (shadowstack::isRequested(M))
    shadowstack::amendNotes(M);
  return Changed;
}

bool PreparePass::runOnModule(Module &M) {
  bool Changed = removeCodeGenGuard(M);
  for (const Steps &Each : Mechanisms) {
    if (!Each.IsRequested(M))
      continue;
    Each.Prepare(M);
    Changed = true;
  }
  if (splitstack::isRequested(M))
    splitstack::prepareCalls(M);
  return Changed;
}

char PreparePass::ID = 0;

ModulePass *backstop::createPreparePass() { return new PreparePass(); }
