//===- EntryLibrary.c - A small function that a plain host calls ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The call through a pointer keeps the function from being a leaf, and so from
// going unprotected.
//
//===----------------------------------------------------------------------===//

static int same(int Value) { return Value; }
static int (*volatile Work)(int) = same;

int increment(int Value) { return Work(Value) + 1; }
