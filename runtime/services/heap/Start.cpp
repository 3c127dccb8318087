//===- Start.cpp - Start-up of the heap layer -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What executables and the shared library have in common. The allocator may be
// in use long before: the loader and a static libc allocate as they start.
//
//===----------------------------------------------------------------------===//

#include "services/heap/Start.h"
#include "core/Exports.h"
#include "core/Hooks.h"
#include "core/Options.h"
#include "core/Print.h"
#include "core/StartUp.h"
#include "os/glibc/Process.h"
#include "services/heap/Allocator.h"
#include "services/heap/Debugger.h"
#include "services/heap/Fork.h"
#include "services/heap/Mutex.h"
#include "services/heap/NewDelete.h"
#include "services/heap/StandIns.h"

using namespace backstop;

/// Tells a preloaded allocator that a module has one of Backstop's already.
BACKSTOP_EXPORT const char __backstop_heap_present_v1 = 1;

bool heap::readOptions() {
  BACKSTOP_ALWAYS_WRITTEN static bool HaveRead;
  if (__atomic_load_n(&HaveRead, __ATOMIC_RELAXED))
    return !isReadingOptions();
  char **Envp =
      libc::environment() ? libc::environment() : libc::initialEnvironment();
  initCommon(Envp);
  runStage(Stage::BeforeFirstAllocation, nullptr, Envp);
  __atomic_store_n(&HaveRead, true, __ATOMIC_RELAXED);
  return !isReadingOptions();
}

size_t heap::optionInRange(const char *Name, int Value, int Least, int Most) {
  if (Value < Least || Value > Most)
    fatal("bad-option", "'%s=%d' needs a number from %d to %d", Name, Value,
          Least, Most);
  return Value;
}

const char *heap::findRivalMalloc() {
  const Exports Owner = Exports::firstWith("malloc");
  if (!Owner || Owner.segmentOf(reinterpret_cast<void *>(startLayer)) ||
      Owner.find("__backstop_heap_present_v1"))
    return nullptr;
  return *Owner.path() ? Owner.path() : "the executable";
}

static void onAddressSpaceLimited(size_t Limit) {
  if (!heap::lockDepth() && heap::isHeapProcess())
    heap::fitInto(Limit);
}

void heap::startLayer(char **Envp) {
  initCommon(Envp);
  // While the environment still tells the truth: the program may clear it.
  readOptions();
  // Later a sandbox may forbid the question.
  runsUnderGdb();
  start();
  startStandIns();
  findReplacedOperators();
  registerForkHandlers();
  addHooks({{hook::AddressSpaceLimited, onAddressSpaceLimited}});
}
