//===- Hooks.cpp - Registers the mechanism --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/DiversifyPass.h"
#include "Diversify/Prepare.h"
#include "Diversify/Request.h"
#include "Support/Registry.h"

using namespace llvm;
using namespace backstop;
using host::Stage;

namespace {
struct DiversifyHooks final : MechanismHooks {
  DiversifyHooks() : MechanismHooks(Mechanism::Diversify) {}

  bool recordRequest(Module &M) const override {
    return diversify::recordRequest(M);
  }
  bool isRequested(const Module &M) const override {
    return diversify::isRequested(M);
  }
  void prepareFirst(Module &M) const override { diversify::prepareModule(M); }
  void addMachinePasses(host::CodeGenPipeline &Passes) const override {
    Passes.add(Stage::BeforeRegAlloc, diversify::EarlyPassID);
    Passes.add(Stage::Layout, diversify::LayoutPassID);
    Passes.add(Stage::BeforePrinting, diversify::FinishPassID);
  }
};
} // namespace

static const DiversifyHooks Registration;
