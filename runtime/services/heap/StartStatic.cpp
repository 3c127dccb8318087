//===- StartStatic.cpp - Start-up in a static executable ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the allocator before any constructor.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "services/heap/Start.h"

BACKSTOP_START_UP_STEP(Heap, startHeap) { backstop::heap::startLayer(Envp); }
