//===- StartDynamic.cpp - Start-up in a dynamic executable ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the allocator before any constructor, having made sure that libc uses
// it too. With two heaps, correct programs would free to the wrong one.
//
//===----------------------------------------------------------------------===//

#include "core/Exports.h"
#include "core/Options.h"
#include "core/Print.h"
#include "core/StartUp.h"
#include "services/heap/StandIns.h"
#include "services/heap/Start.h"

using namespace backstop;
using namespace backstop::heap;

/// The mirror and the split stack must find the stand-in as libc's syscall.
BACKSTOP_START_UP_STEP(OtherMechanisms, startStandInsEarly) {
  initCommon(Envp);
  startStandIns();
}

BACKSTOP_START_UP_STEP(Heap, startHeap) {
  initCommon(Envp);
  static constexpr const char *Shared[] = {
      "malloc",         "free",     "calloc", "realloc", "aligned_alloc",
      "posix_memalign", "memalign", "valloc", "pvalloc", "malloc_usable_size"};
  const Exports Executable = Exports::around(uintptr_t(startLayer));
  for (const char *Name : Shared)
    if (!Executable.find(Name))
      fatal(
          "allocator-hidden",
          "the executable does not export %s, so its libraries would use "
          "another heap\nHINT: list the allocator's functions under 'global:' "
          "in the version script, or link with -shared-libsan",
          Name);
  startLayer(Envp);
}
