//===- Registry.cpp - How a mechanism joins the plugin --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Registry.h"

using namespace llvm;
using namespace backstop;

/// The hooks of each mechanism, or null if it has no passes of its own.
static const MechanismHooks *Registry[NumMechanisms];

MechanismHooks::MechanismHooks(Mechanism Id) : Id(Id) {
  assert(!Registry[to_underlying(Id)] && "a mechanism has one set of hooks");
  Registry[to_underlying(Id)] = this;
}

MechanismList backstop::registeredMechanisms() {
  MechanismList Result(std::begin(Registry), std::end(Registry));
  erase(Result, nullptr);
  return Result;
}

MechanismList backstop::requestedMechanisms(const Module &M) {
  MechanismList Result = registeredMechanisms();
  erase_if(Result,
           [&](const MechanismHooks *Each) { return !Each->isRequested(M); });
  return Result;
}

bool backstop::isRequested(const Module &M, Mechanism Id) {
  const MechanismHooks *Hooks = Registry[to_underlying(Id)];
  assert(Hooks && "only a mechanism with hooks leaves a request in the IR");
  return Hooks->isRequested(M);
}

bool backstop::isAnyRequested(const Module &M) {
  return !requestedMechanisms(M).empty();
}

bool backstop::isCodeHiddenWithKey(const Module &M) {
  return any_of(requestedMechanisms(M), [&](const MechanismHooks *Each) {
    return Each->hidesCodeWithKey(M);
  });
}
