//===- Overwrite.h - The wording of the shadow stack's reports --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The reports of a wrong return address and of a wrong stack pointer share
// this.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_OVERWRITE_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_OVERWRITE_H

#include "core/Print.h"
#include "core/Report.h"

namespace backstop {

/// Starts the hint for what looks like an overwrite.
#define BACKSTOP_OVERWRITE_HINT                                                \
  "the write came earlier; -fsanitize=address may find it."

/// Continues it where the traditional layout has skipped a marked entry.
#define BACKSTOP_HANDLER_HINT                                                  \
  "\nHINT: an unprotected signal handler that unwinds out of protected code "  \
  "and then returns causes this too; compile the handler with "                \
  "-fsanitize=shadowstack."

/// Reports that What.Subject held What.Found instead of What.Expected.
inline void reportOverwrite(Violation &What) {
  What.Allowable = false;
  What.Describe = [](const Violation &What, unsigned Thread, char *Line,
                     size_t Size) {
    format(Line, Size, "Overwritten %s in thread T%u: expected %p, found %p",
           What.Subject, Thread, reinterpret_cast<void *>(What.Expected),
           reinterpret_cast<void *>(What.Found));
  };
  What.Related = What.Found;
  What.RelatedTitle = "The found address points to";
  reportViolation(What);
}

} // namespace backstop

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_OVERWRITE_H
