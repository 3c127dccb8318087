//===- CheckedPages.h - What Enter.S knows of Window.cpp --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A module keeps a table of the stack pages that it has found not to be part of
// an alternate stack. It is indexed by the top bits of a 32-bit product.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_X86_64_CHECKEDPAGES_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_X86_64_CHECKEDPAGES_H

#define CHECKED_PAGE_SHIFT 12
#define CHECKED_PAGES_BITS 12
#define CHECKED_PAGES_FACTOR 0x61c88647

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_X86_64_CHECKEDPAGES_H
