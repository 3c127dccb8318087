//===- StaticExecutable.cpp - What only a static executable needs ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static PIE lies among the kernel's other mappings, so the next one may well
// go in a hole around its code. The holes are filled ahead of the heap.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/StartUp.h"
#include "mechanisms/xom/Constants.h"
#include "mechanisms/xom/Module.h"
#include "os/glibc/Signals.h"

using namespace backstop;

BACKSTOP_START_UP_STEP(BeforeFirstAllocation, fillHolesEarly) {
  runStage(Stage::ReleaseAddresses, Argv, Envp);
  runStage(Stage::ReserveAddresses, Argv, Envp);
}

BACKSTOP_START_UP_STEP(FindSuccessors, findMaskSuccessors) {
  __backstop_xom_set_mask_successors_v1(libc::StaticSigprocmask,
                                        libc::StaticPthreadSigmask);
}

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(hidden)
extern "C" __attribute__((weak)) const char _init[], _fini[],
    __init_array_start[], __init_array_end[];
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

uintptr_t xom::staticValue(Elf64_Sxword Tag) {
  switch (Tag) {
  case DT_INIT:
    return uintptr_t(_init);
  case DT_FINI:
    return uintptr_t(_fini);
  case DT_INIT_ARRAY:
    return uintptr_t(__init_array_start);
  case DT_INIT_ARRAYSZ:
    return uintptr_t(__init_array_end) - uintptr_t(__init_array_start);
  default:
    return 0;
  }
}

#define UNSEEN_CALL(Function)                                                  \
  extern const char Linked##Function[] asm(#Function) __attribute__((weak));   \
  extern const char Announcing##Function[] asm(                                \
      "__backstop_announcing_" #Function) __attribute__((weak));
#include "mechanisms/xom/UnseenCalls.def"

/// The compiler would take two symbols to have different addresses.
static bool isUnannounced(const char *volatile Linked, const char *Announcing) {
  return Linked && Linked != Announcing;
}

/// The linker has taken from libc only what the program calls, and the
/// runtime's own stand-ins say when they are called.
BACKSTOP_START_UP_STEP(OtherMechanisms, findUnseenCalls) {
  addHooks({{hook::RiskingFaults, __backstop_xom_expect_lost_faults_v1}});
#define UNSEEN_CALL(Function)                                                  \
  if (isUnannounced(Linked##Function, Announcing##Function))                   \
    __backstop_xom_expect_lost_faults_v1();
#include "mechanisms/xom/UnseenCalls.def"
}
