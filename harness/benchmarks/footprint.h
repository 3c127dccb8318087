//===- footprint.h - The memory that a process really takes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_BENCHMARKS_FOOTPRINT_H
#define BACKSTOP_BENCHMARKS_FOOTPRINT_H

#include <sys/types.h>

// The bytes in the proportional set, the page tables, the kernel's record of
// each mapping, and shared memory that is held but not mapped in. The process
// should be stopped. One that has lost its address space gives 0.
long footprint(pid_t Process, long BytesPerMapping);

#endif
