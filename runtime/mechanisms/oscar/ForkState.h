//===- ForkState.h - Whether a fork is under way ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Once the slabs have been copied for a child, a new object must not lie in
// them, and none of them may go.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORKSTATE_H
#define BACKSTOP_MECHANISMS_OSCAR_FORKSTATE_H

namespace backstop::oscar {

/// Returns whether some thread has copied the slabs for a fork. The caller must
/// hold a subheap's lock.
bool isForkUnderWay();

/// The caller must hold every lock.
void setForkUnderWay(bool Value);

/// Whether the child that this thread is making, or has just become, has the
/// same table of descriptors as its parent.
bool childSharesDescriptors();
void setChildSharesDescriptors(bool Value);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORKSTATE_H
