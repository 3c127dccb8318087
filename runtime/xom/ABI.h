//===- ABI.h - Constants of execute-only code -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the compiler, the linker script and the runtime agree on. Assembly
// sources include this too.
//
//     headers | start | hole | code | hole | bound | data
//
// Checks stop reads from Reach above the start to Reach below the bound. The
// compiler leaves out those within Reach of an address that passed, which is
// sound as long as nothing within Reach of the code can be accessed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_ABI_H
#define BACKSTOP_XOM_ABI_H

#define BACKSTOP_XOM_GAP 0x200000
#define BACKSTOP_XOM_REACH 0x100000

// The responses to a violation, from the most lenient to the strictest.
#define BACKSTOP_XOM_RECOVER 0
#define BACKSTOP_XOM_ABORT 1
#define BACKSTOP_XOM_TRAP 2

#endif // BACKSTOP_XOM_ABI_H
