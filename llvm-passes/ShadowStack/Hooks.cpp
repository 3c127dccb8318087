//===- Hooks.cpp - Registers the mechanism --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Prepare.h"
#include "ShadowStack/Request.h"
#include "ShadowStack/ShadowStackPass.h"
#include "Support/Registry.h"

using namespace llvm;
using namespace backstop;
using host::Stage;

namespace {
struct ShadowStackHooks final : MechanismHooks {
  ShadowStackHooks() : MechanismHooks(Mechanism::ShadowStack) {}

  bool recordRequest(Module &M) const override {
    return shadowstack::recordRequest(M);
  }
  bool isRequested(const Module &M) const override {
    return shadowstack::isRequested(M);
  }
  void amendNotes(Module &M) const override { shadowstack::amendNotes(M); }
  void prepare(Module &M) const override { shadowstack::prepareModule(M); }
  void addMachinePasses(host::CodeGenPipeline &Passes) const override {
    Passes.add(Stage::Returns, shadowstack::MachinePassID);
  }
};
} // namespace

static const ShadowStackHooks Registration;
