//===- ForkState.h - Whether a fork is under way ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Between the allocator's fork handlers, a child may exist already and have yet
// to copy the slabs. Until it has, the parent must neither reuse their memory
// nor give it back.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORKSTATE_H
#define BACKSTOP_MECHANISMS_OSCAR_FORKSTATE_H

namespace backstop::oscar {

/// Returns whether some thread is between the fork handlers. The caller must
/// hold a subheap's lock.
bool isForkUnderWay();

/// The caller must hold every lock.
void setForkUnderWay(bool Value);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORKSTATE_H
