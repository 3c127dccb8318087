//===- EarlyStart.cpp - Start-up during relocation ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Without a base, the slot of an address below 2^46 is some unrelated address.
// Thread stacks lie that low under `ulimit -s unlimited`, and such a thread may
// dlopen a library whose ifunc resolvers call protected code before any
// constructor. The shared runtime is relocated before that library, so it
// starts up from a resolver of its own.
//
//===----------------------------------------------------------------------===//

#include "shadowstack/Interface.h"
#include "shadowstack/Layout.h"

#include <sys/auxv.h>

static void doNothing() {}

extern "C" {
__attribute__((used)) static auto resolveEarlyStart() -> void (*)() {
  // AT_RANDOM points into the main stack. Off that stack, libc is fully set up.
  if (uintptr_t(__builtin_frame_address(0)) < backstop::MirrorSize &&
      getauxval(AT_RANDOM) >= backstop::MirrorSize)
    __backstop_shadowstack_start(nullptr);
  return doNothing;
}

__attribute__((ifunc("resolveEarlyStart"))) void __backstop_early_start();
}

/// The reference that makes the loader run the resolver.
__attribute__((used)) static void callEarlyStart() { __backstop_early_start(); }
