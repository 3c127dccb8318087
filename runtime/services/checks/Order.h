//===- Order.h - Libraries above the executable -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One-sided checks are fast only for data above their bound. An executable that
// has them starts with this, so that nothing has run that would run twice.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_CHECKS_ORDER_H
#define BACKSTOP_SERVICES_CHECKS_ORDER_H

#include "services/checks/ChecksExports.h"

#include <pthread.h>

namespace backstop {

/// Puts libraries above \p Code, if need be by a restart.
inline void restoreOrder(uintptr_t Code, char **Argv, char **Envp) {
  size_t ThreadStackSize = __backstop_checks_restore_order_v1(Code, Argv, Envp);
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

} // namespace backstop

#endif // BACKSTOP_SERVICES_CHECKS_ORDER_H
