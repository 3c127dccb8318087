//===- Random.inc - Linux's definitions for os/Random.h ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Syscall.h"

#include <sys/random.h>

inline long backstop::os::getRandom(void *Buffer, size_t Size, bool MayBlock) {
  return sys(SYS_getrandom, Buffer, Size, MayBlock ? 0 : GRND_NONBLOCK);
}
