//===- StandInsStatic.cpp - The stand-ins of a static program -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program has no references to rebind, so the driver links it with
// --wrap.
//
//===----------------------------------------------------------------------===//

#include "services/heap/StandIns.h"
#include "services/heap/scan/SignalStacks.h"

using namespace backstop::heap;

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {
decltype(sigaltstack) __real_sigaltstack;
decltype(mmap) __real_mmap, __real_mmap64;
decltype(mremap) __real_mremap;

__attribute__((weak)) int __wrap_sigaltstack(const stack_t *New, stack_t *Old) {
  return changeSignalStack(__real_sigaltstack, New, Old);
}

__attribute__((weak)) void *__wrap_mmap(void *Address, size_t Size,
                                        int Protection, int Flags, int Fd,
                                        off_t Offset) {
  return mapForProgram(__real_mmap, Address, Size, Protection, Flags, Fd,
                       Offset);
}

__attribute__((weak)) void *__wrap_mmap64(void *Address, size_t Size,
                                          int Protection, int Flags, int Fd,
                                          off_t Offset) {
  return mapForProgram(__real_mmap64, Address, Size, Protection, Flags, Fd,
                       Offset);
}

/// libc declares it with an ellipsis, which comes to the same on this
/// processor.
__attribute__((weak)) void *__wrap_mremap(void *Address, size_t Size,
                                          size_t NewSize, int Flags, void *To) {
  return remapForProgram(__real_mremap, Address, Size, NewSize, Flags, To);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
