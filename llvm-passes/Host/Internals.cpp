//===- Internals.cpp - What LLVM does not offer a plugin ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Internals.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/CommandLine.h"
#include <mutex>

using namespace llvm;
using namespace backstop;

AsmPrinter *host::findAsmPrinter(MachineFunctionPass &Sibling) {
  const PassInfo *Wanted = Pass::lookupPassInfo(StringRef("x86-asm-printer"));
  if (!Wanted)
    reportFatalUsageError("Backstop: this LLVM has no x86-asm-printer pass");
  auto &Manager =
      static_cast<FPPassManager &>(Sibling.getResolver()->getPMDataManager());
  for (unsigned I = 0, E = Manager.getNumContainedPasses(); I != E; ++I) {
    FunctionPass *Candidate = Manager.getContainedPass(I);
    if (Candidate->getPassID() == Wanted->getTypeInfo())
      return static_cast<AsmPrinter *>(Candidate);
  }
  return nullptr;
}

Pass &host::findImmutablePass(MachineFunctionPass &User, char &ID) {
  Pass *Found = User.getResolver()
                    ->getPMDataManager()
                    .getTopLevelManager()
                    ->findAnalysisPass(&ID);
  assert(Found && "a pass must require the immutable pass that it looks for");
  return *Found;
}

void host::storeArgumentsInsteadOfPushing() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    StringRef Wanted = "no-x86-call-frame-opt";
    cl::Option *Found = cl::getRegisteredOptions().lookup(Wanted);
    if (!Found)
      reportFatalUsageError("Backstop: this LLVM has no option " + Wanted);
    static_cast<cl::opt<bool> *>(Found)->setValue(true);
  });
}
