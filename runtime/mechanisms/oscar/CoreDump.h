//===- CoreDump.h - Keeping a core in proportion to the heap ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel dumps a page once for each alias, which is 4 KiB for each small
// object. So when the process crashes, the views are left out of the dump but
// for a budget of pages, which goes to the objects nearest to the roots. The
// slabs stay in, and hold the bytes of all the others.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_COREDUMP_H
#define BACKSTOP_MECHANISMS_OSCAR_COREDUMP_H

namespace backstop::oscar {

/// Arranges for that. abort is seen only if cores are enabled at this point.
void watchCoreDumps();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_COREDUMP_H
