//===- StartStatic.cpp - Start-up in a static executable ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the allocator before any constructor.
//
//===----------------------------------------------------------------------===//

#include "services/heap/Start.h"

static void preinit(int, char **, char **Envp) {
  backstop::heap::startLayer(Envp);
}

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;
