//===- ModuleStart.cpp - A module with traditional functions --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives the module's stubs a read-only copy of the secrets, which they reach
// without a relocation. Until its constructor has run, as in an ifunc resolver,
// the module keeps return addresses in a table of its own.
//
//===----------------------------------------------------------------------===//

#include "core/Sealed.h"
#include "core/SetUpFailure.h"
#include "core/StartUp.h"
#include "mechanisms/shadowstack/traditional/LooseSlots.h"
#include "mechanisms/shadowstack/traditional/TraditionalExports.h"
#include "os/Memory.h"

using namespace backstop;
using traditional::LooseSlots;

namespace {
struct alignas(PageSize) SecretsPage : TraditionalSecrets {};
} // namespace

extern "C" {
BACKSTOP_SEALED_ON_DEMAND SecretsPage __backstop_shadowstack_secrets_v1;
}
static constexpr SecretsPage &Secrets = __backstop_shadowstack_secrets_v1;

static uintptr_t EarlyRoot;
/// Counts the frames in that table, and the constructor until it has run.
static uintptr_t EarlyUsers = 1;

static uintptr_t mapEarly(size_t Size) {
  long Start = os::map(0, Size, PROT_READ | PROT_WRITE, MAP_NORESERVE);
  if (failed(Start))
    failSetUp();
  return Start;
}

static void leaveEarlyTable() {
  if (!__atomic_sub_fetch(&EarlyUsers, 1, __ATOMIC_SEQ_CST))
    LooseSlots(__atomic_exchange_n(&EarlyRoot, 0, __ATOMIC_ACQ_REL)).destroy();
}

static bool hasStarted() {
  return __atomic_load_n(&Secrets.PointerGuard, __ATOMIC_SEQ_CST);
}

/// Returns false if it is too late for the module's own table.
static bool pushEarly(uintptr_t Position, uintptr_t Value) {
  __atomic_add_fetch(&EarlyUsers, 1, __ATOMIC_SEQ_CST);
  if (hasStarted()) {
    leaveEarlyTable();
    return false;
  }
  LooseSlots(LooseSlots::require(EarlyRoot, mapEarly))
      .put(Position, Value, mapEarly);
  return true;
}

extern "C" void
__backstop_shadowstack_serve_in_module(SavedRegisters &Registers) {
  uintptr_t Wanted = Registers.Argument;
  if (hasStarted() ||
      (Wanted == BACKSTOP_PUSH && !pushEarly(Registers.R11, Registers.R10)))
    __backstop_shadowstack_traditional_v1.Serve(Registers);

  // Another thread may have run the constructor since this frame's push.
  if ((Wanted == BACKSTOP_POP || Wanted == BACKSTOP_POP_EXACT) &&
      !Registers.R11) {
    Registers.R11 = LooseSlots(EarlyRoot).take(Registers.R10);
    if (Registers.R11)
      leaveEarlyTable();
  }
}

extern "C" void __backstop_shadowstack_init_traditional_v1(int, char **,
                                                           char **Envp) {
  // Every object of the module may have an entry.
  if (Secrets.PointerGuard)
    return;
  const TraditionalSecrets *Found =
      __backstop_shadowstack_traditional_v1.Start(Envp);
  Secrets.LooseRoot = Found->LooseRoot;
  __atomic_store_n(&Secrets.PointerGuard, Found->PointerGuard,
                   __ATOMIC_SEQ_CST);
  leaveEarlyTable();
  if (os::protect(uintptr_t(&Secrets), sizeof(Secrets), PROT_READ))
    failSetUp();
}

static void stopModule() {
  if (Secrets.PointerGuard)
    __backstop_shadowstack_traditional_stop_v1();
}

/// This runs after every destructor to which a program can give a priority.
__attribute__((section(".fini_array.00000"), used)) static auto *Finalizer =
    stopModule;

/// An executable's objects decide whether it has a mirror, and not the flags of
/// its link.
BACKSTOP_START_UP_STEP(OtherMechanisms, startTraditionalLayout) {
  __backstop_shadowstack_traditional_v1.Start(Envp);
}
