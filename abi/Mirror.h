//===- Mirror.h - Where an address has its slot -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mirror is the region that holds the shadow stacks and the return stacks.
// The slot of the address A lies A >> BACKSTOP_SLOT_SHIFT bytes into it.
//
// Not every slot need be mapped. So each thread has a window: a range of stack
// pointers that are known to have slots, along with the stack below them. Code
// that can be entered from outside tests that rsp lies in the window.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_MIRROR_H
#define BACKSTOP_ABI_MIRROR_H

// NOLINTBEGIN(modernize-macro-to-enum): assembly uses these.

/// Return addresses are at least 16 bytes apart, and a slot has 8.
#define BACKSTOP_SLOT_SHIFT 1

/// The thread's first word holds the negated end of its window. So rsp lies in
/// the window if their sum is at least the negation of this, as unsigned
/// numbers. That is never so for a word that is zero or an address.
#define BACKSTOP_WINDOW_SIZE 0x40000

/// The offsets from the origin of those members of the mirror's header that
/// assembly reads.
#define BACKSTOP_HEADER_IS_WHOLE 12
#define BACKSTOP_HEADER_OWNS_REGION 13
#define BACKSTOP_HEADER_GRANULES 0x3edc
#define BACKSTOP_GRANULE_SHIFT 29

// NOLINTEND(modernize-macro-to-enum)

#endif // BACKSTOP_ABI_MIRROR_H
