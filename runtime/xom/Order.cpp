//===- Order.cpp - A dynamic executable's first step ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Has the runtime put libraries above the code, if need be by a restart. This
// is the archive's first member, so that nothing has run that would run twice.
//
//===----------------------------------------------------------------------===//

#include "xom/Module.h"

#include <pthread.h>

using namespace backstop;

static void restoreOrder(int, char **Argv, char **Envp) {
  if (!xom::HasChecks)
    return;
  size_t ThreadStackSize = __backstop_xom_restore_order_v1(
      uintptr_t(__backstop_xom_start), Argv, Envp);
  if (!ThreadStackSize)
    return;
  // glibc has already derived its default from the temporary limit.
  pthread_attr_t Default;
  if (pthread_getattr_default_np(&Default))
    return;
  pthread_attr_setstacksize(&Default, ThreadStackSize);
  pthread_setattr_default_np(&Default);
  pthread_attr_destroy(&Default);
}

__attribute__((section(".preinit_array"), used)) static auto *Preinit =
    restoreOrder;
