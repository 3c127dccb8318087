//===- SingleStep.h - Letting one instruction read code ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Resumes a thread with the key open and the trap flag set, and closes the key
// at the SIGTRAP that follows.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_SINGLESTEP_H
#define BACKSTOP_MECHANISMS_XOM_SINGLESTEP_H

#include <stdint.h>
#include <ucontext.h>

namespace backstop::xom {

/// Finds PKRU in the XSAVE area that the handler's return loads, or gives null.
uint32_t *savedRights(ucontext_t &Context);

/// Changes a handler's \p Context so that its return runs one instruction that
/// may read code. Returns false if the context holds no key rights.
bool stepWithKeyOpen(ucontext_t &Context);

/// Closes the key in \p Context if the fault is one of that instruction's, and
/// returns whether it is.
bool cancelStep(ucontext_t &Context);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_SINGLESTEP_H
