//===- StartUp.cpp - The runtime's entry in .preinit_array ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every one of the executables' objects includes this file. The definitions are
// inline, so that the linker keeps one copy of them.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "core/Sealed.h"

namespace backstop {

inline void startUp(int, char **Argv, char **Envp) {
  deferSeals();
  for (int I = int(Stage::Restart); I < int(Stage::End); ++I)
    runStage(Stage(I), Argv, Envp);
  applySeals();
}

__attribute__((section(".preinit_array"), used)) inline auto *Preinit = startUp;

} // namespace backstop
