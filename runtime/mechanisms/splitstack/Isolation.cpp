//===- Isolation.cpp - A module with range checks -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Isolated objects list one of these constructors in .init_array. Linking this
// member is what tells the rest of the module that there are checks.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Module.h"
#include "services/checks/Arguments.h"
#include "services/checks/Order.h"
#include "services/mirror/Layout.h"

using namespace backstop;
using namespace backstop::splitstack;

/// Defined by the linker if the module has execute-only code.
extern "C" __attribute__((weak, visibility("hidden")))
const char __backstop_xom_bound[];

/// The mirror then lies below the libraries too.
void splitstack::prepareIsolation(char **Argv, char **Envp) {
  restoreOrder(uintptr_t(prepareIsolation), Argv, Envp);
}

void splitstack::setBounds() {
  const Range Region = regionOf(State.Origin);
  State.Start = Region.Start;
  State.Size = Region.size();
  State.Bound = max(Region.End, uintptr_t(__backstop_xom_bound));
  State.Low = Region.Start + Reach;
  State.High = Region.End - Reach;
}

void backstop::checkIsolation(const Checker &Guard, uintptr_t Address, bool) {
  if (isGuarded(Address))
    Guard.fail(__backstop_splitstack_report_access_v1, Address,
               State.HasResponse ? State.OnAccess : Response::Abort);
}

static void startIsolated(Response OnAccess, char **Envp) {
  runConstructor(Envp);
  if (State.HasResponse && State.OnAccess >= OnAccess)
    return;
  Update Alone;
  State.OnAccess = OnAccess;
  State.HasResponse = true;
}

#define DEFINE_CONSTRUCTOR(Name, OnAccess)                                     \
  extern "C" void __backstop_splitstack_init_isolated_##Name##_v2(             \
      int, char **, char **Envp) {                                             \
    startIsolated(OnAccess, Envp);                                             \
  }
BACKSTOP_FOR_EACH_RESPONSE(DEFINE_CONSTRUCTOR)
