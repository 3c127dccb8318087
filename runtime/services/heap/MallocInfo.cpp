//===- MallocInfo.cpp - glibc's tuning and statistics ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Were one of these missing, a call of it would bring glibc's whole allocator
// into a static link. Fields that describe glibc's own structures are zero.
//
//===----------------------------------------------------------------------===//

#include "os/glibc/Malloc.h"
#include "services/heap/Allocator.h"
#include "services/heap/Entry.h"
#include "services/heap/Misuse.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>

using namespace backstop;
using namespace backstop::heap;

/// Values above \p Largest, the most that a field holds, saturate.
template <typename Info> static Info describeUsage(size_t Largest) {
  Usage Now = usage();
  size_t InUse = min(Now.InUse, Now.Held);
  Info Result = {};
  Result.arena = min(Now.Held, Largest);
  Result.uordblks = min(InUse, Largest);
  Result.fordblks = min(Now.Held - InUse, Largest);
  Result.hblks = min(Now.LargeCount, Largest);
  Result.hblkhd = min(Now.Large, Largest);
  return Result;
}

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
int malloc_trim(size_t) noexcept {
  noteCaller(BACKSTOP_CALLER);
  return trim();
}

/// No parameter applies. glibc too accepts those that it does not know.
int mallopt(int, int) noexcept { return 1; }

struct mallinfo mallinfo() noexcept {
  return describeUsage<struct mallinfo>(INT_MAX);
}

struct mallinfo2 mallinfo2() noexcept {
  return describeUsage<struct mallinfo2>(SIZE_MAX);
}

void malloc_stats() noexcept {
  Usage Now = usage();
  fprintf(stderr,
          "Total (incl. mmap):\n"
          "system bytes     = %10zu\n"
          "in use bytes     = %10zu\n"
          "mmap regions     = %10zu\n"
          "mmap bytes       = %10zu\n",
          Now.Held + Now.Large, Now.InUse + Now.Large, Now.LargeCount,
          Now.Large);
}

int malloc_info(int Options, FILE *Stream) noexcept {
  if (Options) {
    errno = EINVAL;
    return -1;
  }
  auto Now = describeUsage<struct mallinfo2>(SIZE_MAX);
  int Written = fprintf(Stream,
                        "<malloc version=\"1\">\n"
                        "<total type=\"rest\" count=\"0\" size=\"%zu\"/>\n"
                        "<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n"
                        "<system type=\"current\" size=\"%zu\"/>\n"
                        "</malloc>\n",
                        Now.fordblks, Now.hblks, Now.hblkhd, Now.arena);
  return Written < 0 ? -1 : 0;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

BACKSTOP_LIBC_ALIAS(mallopt);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
BACKSTOP_LIBC_ALIAS(mallinfo);
