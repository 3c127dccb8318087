//===- ABI.h - Constants of range checks ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the compiler, the linker scripts and the runtime agree on. Assembly
// sources include this too.
//
//     start | gap | guarded memory | gap | bound
//
// Checks stop accesses from Reach above the start to Reach below the bound. The
// compiler leaves out those within Reach of an address that passed, which is
// sound as long as nothing within Reach of the guarded memory can be accessed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_RANGECHECKS_H
#define BACKSTOP_ABI_RANGECHECKS_H

#define BACKSTOP_GAP 0x200000
#define BACKSTOP_REACH 0x100000

// The responses to a violation, from the most lenient to the strictest.
#define BACKSTOP_RECOVER 0
#define BACKSTOP_ABORT 1
#define BACKSTOP_TRAP 2

#endif // BACKSTOP_ABI_RANGECHECKS_H
