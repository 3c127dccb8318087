//===- TraditionalStack.h - The traditional shadow stack --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A frame is known by its *position*: the address of its return address.
// Compiled code has the top, the floor, the key and the shape of an entry built
// in, so a change to those needs new symbols.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_TRADITIONALSTACK_H
#define BACKSTOP_ABI_TRADITIONALSTACK_H

// NOLINTBEGIN(modernize-macro-to-enum)

// Members of ThreadState.
#define BACKSTOP_THREAD_TOP 0
#define BACKSTOP_THREAD_FLOOR 8
#define BACKSTOP_THREAD_FOREIGN_START 16
#define BACKSTOP_THREAD_FOREIGN_SIZE 24

// Members of TraditionalSecrets.
#define BACKSTOP_SECRETS_GUARD 0
#define BACKSTOP_SECRETS_LOOSE 8

// Members of Entry.
#define BACKSTOP_ENTRY_VALUE 0
#define BACKSTOP_ENTRY_POSITION 8
#define BACKSTOP_ENTRY_SIZE 16

// The stubs save rax and rdx at these offsets from their return address. The
// four words above them are the caller's.
#define BACKSTOP_SPILLED_RAX (-40)
#define BACKSTOP_SPILLED_RDX (-48)

// The compiler sets this bit in the value of a function that can pivot. No
// return address has it, plain or encrypted.
#define BACKSTOP_CAN_PIVOT_BIT 62

// The shape of LooseSlots.
#define BACKSTOP_LOOSE_SHIFT 4
#define BACKSTOP_LOOSE_BITS 15

// What a stub asks of its slow path, in SavedRegisters::Argument.
#define BACKSTOP_PUSH 0
#define BACKSTOP_POP 1
#define BACKSTOP_POP_EXACT 2
#define BACKSTOP_RESYNC 3
#define BACKSTOP_VERIFY 4

// NOLINTEND(modernize-macro-to-enum)

#endif // BACKSTOP_ABI_TRADITIONALSTACK_H
