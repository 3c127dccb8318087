//===- Valgrind.h - Data stacks under Valgrind ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Valgrind knows of frames only by rsp. So it would not extend the main stack
// for protected code, and its Memcheck would take that code's frames for dead.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_VALGRIND_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_VALGRIND_H

namespace backstop::splitstack {

// These concern the calling thread's own stack, and do nothing without
// Valgrind.
void openStackForValgrind();
void closeStackForValgrind();

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_VALGRIND_H
