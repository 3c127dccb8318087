//===- Tracer.cpp - The unwinder behind the interposers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Sealed.h"
#include "mechanisms/diversify/DiversifyExports.h"

using namespace backstop;

BACKSTOP_SEALED_ON_DEMAND static Sealed<diversify::Tracer> Successor;

void __backstop_diversify_set_tracer_v1(diversify::Tracer Next) {
  if (*Successor)
    return;
  Successor.unseal() = Next;
  Successor.seal();
}

diversify::Tracer __backstop_diversify_get_tracer_v1() { return *Successor; }
