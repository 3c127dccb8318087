//===- Environment.cpp - The environment in the request -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Environment.h"
#include "Support/Request.h"
#include "abi/Kernel.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;

static constexpr StringLiteral EnvironmentAttr = "backstop-environment";

static constexpr Environment AllEnvironments[] = {
    Environment::Hosted, Environment::Freestanding, Environment::Kernel};

static cl::opt<Environment> Requested(
    "backstop-environment", cl::desc("Where the code runs"),
    cl::values(clEnumValN(Environment::Hosted, nameOf(Environment::Hosted),
                          "In a process with a C library"),
               clEnumValN(Environment::Freestanding,
                          nameOf(Environment::Freestanding),
                          "Perhaps without a C library"),
               clEnumValN(Environment::Kernel, nameOf(Environment::Kernel),
                          "In a kernel")));

static std::string flagOf(Environment Where) {
  return std::string("backstop.environment.") + nameOf(Where);
}

bool backstop::hasCodeFor(const Module &M, Environment Where) {
  return M.getModuleFlag(flagOf(Where));
}

void backstop::recordEnvironment(Module &M) {
  if (any_of(AllEnvironments,
             [&](Environment Each) { return hasCodeFor(M, Each); }))
    return;
  setFlag(M, flagOf(Requested));
  if (Requested == Environment::Hosted)
    return;
  for (Function &F : M)
    if (!F.isDeclaration())
      F.addFnAttr(EnvironmentAttr, nameOf(Requested.getValue()));
}

Environment backstop::environmentOf(const Module &M) {
  for (Environment Each : AllEnvironments)
    if (hasCodeFor(M, Each))
      return Each;
  return Environment::Hosted;
}

Environment backstop::environmentOf(const Function &F) {
  StringRef Recorded = F.getFnAttribute(EnvironmentAttr).getValueAsString();
  for (Environment Each : AllEnvironments)
    if (Recorded == nameOf(Each))
      return Each;
  return Environment::Hosted;
}

bool backstop::isInKernel(const Function &F) {
  return environmentOf(*F.getParent()) == Environment::Kernel;
}

bool backstop::isNoInstr(const Function &F) {
  return isInKernel(F) &&
         is_contained(kernel::UninstrumentedSections, F.getSection());
}
