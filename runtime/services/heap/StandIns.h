//===- StandIns.h - Stand-ins that a heap with scans needs ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A new thread needs a stack for its stops (scan/SignalStacks.h), and a mapping
// that is refused may need the addresses of objects that are held for a scan.
// Each function here does the work of a stand-in for Original.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_STANDINS_H
#define BACKSTOP_SERVICES_HEAP_STANDINS_H

#include <pthread.h>
#include <sys/mman.h>

namespace backstop::heap {

/// Sets up these and the stand-ins of waits, at start-up, if the allocator
/// needs them.
void startStandIns();

int createThread(decltype(pthread_create) *Original, pthread_t *Thread,
                 const pthread_attr_t *Attributes, void *(*Routine)(void *),
                 void *Argument);

void *mapForProgram(decltype(mmap) *Original, void *Address, size_t Size,
                    int Protection, int Flags, int Fd, off_t Offset);

void *remapForProgram(decltype(mremap) *Original, void *Address, size_t Size,
                      size_t NewSize, int Flags, void *To);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_STANDINS_H
