//===- StandInsDynamic.cpp - Stand-ins of a dynamic program ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that starts before the allocator may register fork handlers, and
// the allocator's have to come first.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/ForkHandlers.h"
#include "mechanisms/oscar/StandIns.h"
#include "mechanisms/oscar/Successor.h"
#include "os/glibc/Process.h"
#include "services/heap/Entry.h"

#include <unistd.h>

using namespace backstop;
using namespace backstop::oscar;

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
BACKSTOP_EXPORT_WEAK pid_t _Fork() noexcept { return forkWithHeap(nullptr); }

BACKSTOP_EXPORT_WEAK int BACKSTOP_LIBC_REGISTER_FORK_HANDLERS(void (*Prepare)(),
                                                              void (*Parent)(),
                                                              void (*Child)(),
                                                              void *Module) {
  // The first call of this comes back here with the allocator's handlers.
  watchForks();
  return Successor::of(libc::RegisterForkHandlersName)
      .get<decltype(BACKSTOP_LIBC_REGISTER_FORK_HANDLERS)>()(Prepare, Parent,
                                                             Child, Module);
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
