//===- Hooks.cpp - Registers the mechanism --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/CxxLibrary.h"
#include "SplitStack/Calls.h"
#include "SplitStack/DebugValues.h"
#include "SplitStack/Prepare.h"
#include "SplitStack/Request.h"
#include "SplitStack/Reserve.h"
#include "SplitStack/SplitStackPass.h"
#include "Support/Registry.h"

using namespace llvm;
using namespace backstop;
using host::Stage;

namespace {
struct SplitStackHooks final : MechanismHooks {
  SplitStackHooks() : MechanismHooks(Mechanism::SplitStack) {}

  bool recordRequest(Module &M) const override {
    return splitstack::recordRequest(M);
  }
  bool isRequested(const Module &M) const override {
    return splitstack::isRequested(M);
  }
  void beforeOptimization(Module &M) const override {
    ranges::tagStreamBufferCalls(M);
  }
  void prepare(Module &M) const override { splitstack::prepareModule(M); }
  void prepareLast(Module &M) const override { splitstack::prepareCalls(M); }
  void addMachinePasses(host::CodeGenPipeline &Passes) const override {
    Passes.add(Stage::AfterSelection, splitstack::MarkCallsPassID);
    Passes.add(Stage::ReserveRegisters, splitstack::PinPassID);
    Passes.add(Stage::BeforeFrameLowering, splitstack::ReleasePassID);
    Passes.add(Stage::Returns, splitstack::MachinePassID);
    Passes.add(Stage::AfterDebugValues, splitstack::DebugValuesPassID);
  }
};
} // namespace

static const SplitStackHooks Registration;
