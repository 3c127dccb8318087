//===- Mirror.h - Where an address has its slot -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mirror is the region that holds the shadow stacks and the return stacks.
// The slot of the address A lies A >> BACKSTOP_SLOT_SHIFT bytes into it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_MIRROR_H
#define BACKSTOP_ABI_MIRROR_H

/// Return addresses are at least 16 bytes apart, and a slot has 8.
#define BACKSTOP_SLOT_SHIFT 1 // NOLINT(modernize-macro-to-enum)

#endif // BACKSTOP_ABI_MIRROR_H
