//===- Debugger.h - Noticing gdb --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Before gdb 18.1, gcore gives up on a mapping at its first guard marker, and
// so loses the live objects in it. No code of the process runs by then, so the
// allocators do without markers if gdb is there from the start.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_DEBUGGER_H
#define BACKSTOP_SERVICES_HEAP_DEBUGGER_H

namespace backstop::heap {

/// Whether gdb or gdbserver traced the process at the first call of this.
bool runsUnderGdb();

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_DEBUGGER_H
