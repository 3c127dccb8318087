//===- MaskInterposers.cpp - sigprocmask and pthread_sigmask --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are weak, in case the program has its own. They serve static
// executables too, since libc's definitions are weak aliases.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop::xom;

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak)) int
sigprocmask(int How, const sigset_t *New, sigset_t *Old) noexcept {
  return __backstop_xom_change_mask_v1(MaskCall::Sigprocmask, How, New, Old);
}

BACKSTOP_EXPORT __attribute__((weak)) int
pthread_sigmask(int How, const sigset_t *New, sigset_t *Old) noexcept {
  return __backstop_xom_change_mask_v1(MaskCall::PthreadSigmask, How, New, Old);
}
// NOLINTEND(readability-identifier-naming)
