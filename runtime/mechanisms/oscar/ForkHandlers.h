//===- ForkHandlers.h - Oscar's fork handlers -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORKHANDLERS_H
#define BACKSTOP_MECHANISMS_OSCAR_FORKHANDLERS_H

namespace backstop::oscar {

/// Makes Oscar's handlers the first to be registered, and so the innermost. A
/// handler inside them could not write to small objects for the child to see.
void watchForks();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORKHANDLERS_H
