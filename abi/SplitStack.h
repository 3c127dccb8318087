//===- SplitStack.h - The layout of the split stack -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The slot of a data-stack address A is origin + A / 2, so each 16 bytes of
// data own one word of a return stack. Code that is entered from outside, with
// its return address at A, starts this:
//
//     slot(A)        that return address
//     slot(A) - 8    1 if the caller is another module's protected code, else 0
//     slot(A) - 16   the address that leads back out
//
// Every call adds a word and at least 16 bytes of data, so a return stack never
// reaches further than that below the slot of the newest frame.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_SPLITSTACK_H
#define BACKSTOP_ABI_SPLITSTACK_H

/// The split stack's origin lies this far below the mirror's, which makes the
/// pointer to a return stack odd.
#define BACKSTOP_SKEW 1

/// How far below its slot a function's return address may lie.
#define BACKSTOP_ENTRY_DEPTH 16

/// During a call of unprotected code, the return stack's pointer is parked in
/// the word at this distance from the slot of the data stack pointer. That is
/// above every slot that the callee owns, even under a shadow stack. It is in
/// line with a return stack's words, so none overwrites just a part of it.
#define BACKSTOP_PARKED 12

/// A frame of this size leaves room for that word, whatever came before it.
#define BACKSTOP_CROSSING_FRAME 96

/// Where there is none, the runtime adds a frame, with this word above its
/// return address.
#define BACKSTOP_PADDING_MARK 2

/// A ticket holds the distance to a return stack's pointer from this far below
/// the slot of the data stack pointer.
#define BACKSTOP_TICKET_DEPTH 64

/// An anchor is the slot of the address at this distance from the return
/// address's place, or at this distance from the frame's lowest address.
#define BACKSTOP_TOP_ANCHOR (-64)
#define BACKSTOP_BOTTOM_ANCHOR 56

/// A parked pointer has a tag in this many of its highest bits.
#define BACKSTOP_TAG_BITS 16

/// A call through a pointer changes the tag by these bits of its return
/// address. Such calls are never so close that the lowest two would matter.
#define BACKSTOP_SITE_BITS 0x7ffc

/// The offsets of the members of ThreadState among the thread's words, and a
/// value of the second.
#define BACKSTOP_THREAD_TAG 24
#define BACKSTOP_THREAD_PENDING 32
#define BACKSTOP_NOTHING_PENDING 1

/// A function may keep data this far below r14. The runtime steps over that.
#define BACKSTOP_SPLIT_RED_ZONE 256

/// A module's variables start a page. These are the offsets of those that
/// compiled code reads.
#define BACKSTOP_VARIABLES_ALIGNMENT 4096
#define BACKSTOP_VARIABLE_ORIGIN 0
#define BACKSTOP_VARIABLE_START 8
#define BACKSTOP_VARIABLE_SIZE 16
#define BACKSTOP_VARIABLE_BOUND 24

/// Isolated code may access this much on either side of its data stack pointer.
#define BACKSTOP_OWN_STACK 0x80000

#endif // BACKSTOP_ABI_SPLITSTACK_H
