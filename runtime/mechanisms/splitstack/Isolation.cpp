//===- Isolation.cpp - A module with range checks -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Isolated objects list a constructor in .init_array: one of these if they
// check only writes, and otherwise one from IsolatedReads.cpp. Either links
// this member, which tells the rest of the module that there are checks.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Isolation.h"
#include "core/StartUp.h"
#include "services/checks/Order.h"
#include "services/mirror/Layout.h"

using namespace backstop;
using namespace backstop::splitstack;

/// The linker defines this if the module's own code has range checks around it.
/// One comparison then serves both regions.
extern "C" __attribute__((weak, visibility("hidden")))
const char __backstop_checked_code_end[];

/// The mirror then lies below the libraries too.
BACKSTOP_START_UP_STEP(Restart, prepareIsolation) {
  restoreOrder(uintptr_t(prepareIsolation), Argv, Envp);
}

void splitstack::setBounds() {
  const Range Region = regionOf(State.Origin);
  State.Start = Region.Start;
  State.Size = Region.size();
  State.Bound = max(Region.End, uintptr_t(__backstop_checked_code_end));
  State.Low = Region.Start + Reach;
  State.High = Region.End - Reach;
}

BACKSTOP_LIST_ARGUMENT_TEST(checkIsolation)

static void checkIsolation(const Checker &Guard, uintptr_t Address,
                           PointerUse Use) {
  if (isForbidden(Address, Use))
    Guard.fail(__backstop_splitstack_report_access_v1, Address,
               State.HasResponse ? State.OnAccess : Response::Abort);
}

void splitstack::startIsolated(Response OnAccess, char **Envp) {
  runConstructor(Envp);
  if (State.HasResponse && State.OnAccess >= OnAccess)
    return;
  Update Alone;
  State.OnAccess = OnAccess;
  State.HasResponse = true;
}

#define DEFINE_CONSTRUCTOR(Name, OnAccess)                                     \
  extern "C" void __backstop_splitstack_init_writes_isolated_##Name##_v1(      \
      int, char **, char **Envp) {                                             \
    startIsolated(OnAccess, Envp);                                             \
  }
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CONSTRUCTOR)
