//===- Reuse.h - Finding dead addresses that nothing points to --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REUSE_H
#define BACKSTOP_MECHANISMS_OSCAR_REUSE_H

namespace backstop::oscar {

/// Scans the process for pointers, and restarts the arena, skipping the
/// addresses that are in use or pointed to. Returns null, or the reason why it
/// could not. No lock may be held.
const char *reuseAddresses();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REUSE_H
