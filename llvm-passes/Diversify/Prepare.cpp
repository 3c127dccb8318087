//===- Prepare.cpp - Ready a module for diversification -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Prepare.h"
#include "Diversify/Encryption.h"
#include "Diversify/Labels.h"
#include "Diversify/Outcome.h"
#include "Diversify/Trampolines.h"
#include "Support/Runtime.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

void diversify::prepareModule(Module &M) {
  bool Encrypts = false;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclarationForLinker())
      continue;
    Settings Wanted = settingsOf(*F);
    if (Wanted.Addresses == Returns::Xor)
      openKeysForBacktraces(*F);
    if (Wanted.Excluded)
      continue;
    // Clang puts initialisers there only to keep them together.
    if (F->getSection() == ".text.startup")
      F->setSection("");
    // The outliner runs later, and would move code out of the function.
    F->addFnAttr("nooutline");
    if (Wanted.HidesPointers && !Wanted.ExcludedFromHiding)
      makeLabelsRelative(*F);
    surveyBody(*F);
    Returns Own = ownReturns(*F);
    if (Own != Returns::None) {
      F->addFnAttr(ChangesLaterAttr);
      if (M.getModuleFlag("backstop.splitstack") ||
          (Own == Returns::Decoy && M.getModuleFlag("backstop.shadowstack")))
        return M.getContext().emitError(
            "-fsanitize-diversify-returns= meets a split or shadow stack that "
            "it cannot work with in one "
            "module; use the same flags for all that is optimised at link "
            "time");
    }
    if (Own == Returns::Xor) {
      prepareForEncryption(*F);
      Encrypts = true;
    }
  }
  createTrampolines(M);
  // lld would put the functions in the order of this call graph.
  dropFlag(M, "CG Profile");
  addRuntimeConstructor(M, "__backstop_diversify_init_v1");
  // Before the code is made execute-only.
  if (Encrypts)
    addRuntimeConstructor(M, "__backstop_diversify_init_xor_v1",
                          /*Priority=*/0);
}
