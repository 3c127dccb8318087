//===- RangeChecks.h - The gaps that range checks rely on -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Guarded memory lies between two inaccessible gaps:
//
//     start | gap | guarded memory | gap | bound
//
// Checks stop the accesses from BACKSTOP_REACH above the start to
// BACKSTOP_REACH below the bound. The compiler leaves out the check of an
// access within that distance of an address that passed, since such an access
// can at worst fault.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_RANGECHECKS_H
#define BACKSTOP_ABI_RANGECHECKS_H

/// The least size of each gap.
#define BACKSTOP_GAP 0x200000
#define BACKSTOP_REACH 0x100000

#endif // BACKSTOP_ABI_RANGECHECKS_H
