//===- Hooks.cpp - Registers the mechanism --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/CxxLibrary.h"
#include "Support/Registry.h"
#include "XOM/Prepare.h"
#include "XOM/Request.h"
#include "XOM/XOMPass.h"

using namespace llvm;
using namespace backstop;
using host::Stage;

namespace {
struct XOMHooks final : MechanismHooks {
  XOMHooks() : MechanismHooks(Mechanism::XOM) {}

  bool recordRequest(Module &M) const override { return xom::recordRequest(M); }
  bool isRequested(const Module &M) const override {
    return xom::isRequested(M);
  }
  void beforeOptimization(Module &M) const override {
    ranges::tagStreamBufferCalls(M);
  }
  void prepare(Module &M) const override { xom::prepareModule(M); }
  bool hidesCodeWithKey(const Module &M) const override {
    return xom::asksForKeys(M);
  }
  void addMachinePasses(host::CodeGenPipeline &Passes) const override {
    Passes.add(Stage::AccessChecks, xom::MachinePassID);
  }
};
} // namespace

static const XOMHooks Registration;
