//===- Crowding.cpp - Small objects under a limit on addresses ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Crowding.h"
#include "core/Print.h"
#include "mechanisms/oscar/Block.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Limits.h"

namespace backstop::oscar {

static intptr_t Total;

void SmallObjectCount::report() {
  __atomic_fetch_add(&Total, Unreported, __ATOMIC_RELAXED);
  Unreported = 0;
}

static bool takeTooManyPages(unsigned Width) {
  return __atomic_load_n(&Total, __ATOMIC_RELAXED) >
         intptr_t(knownAddressLimit() / 4 / PageSize * Width);
}

unsigned crowdedWidth(unsigned Width) {
  if (Parameters->StopsAtLimit || !takeTooManyPages(Width))
    return Width;
  // The limit may have been lifted since.
  readAddressLimit();
  if (!takeTooManyPages(Width))
    return Width;
  if (static bool HasWarned; isFirstTime(HasWarned))
    warn("ulimit -v, which is %zu KiB, leaves too few pages for small objects, "
         "so from here on some freed objects stay accessible; raise it, or set "
         "oscar_at_limit=stop to have allocations fail instead",
         knownAddressLimit() >> 10);
  return MaxWidth;
}

} // namespace backstop::oscar
