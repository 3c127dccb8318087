/* layout-lld.ld - Set a module's code apart from its data, with lld
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * lld sorts read-only data before code, and ends the code with .iplt, which it
 * creates even if it is to drop it. .text and .rodata list no inputs, so that
 * lld fills them as it would without a script. docs/internals/xom.md shows the
 * result. layout-gnu.ld must agree with this file.
 */

#include "abi/RangeChecks.h"

SECTIONS {
  .text (ALIGN(4K) + BACKSTOP_GAP) : {
    HIDDEN(__backstop_xom_start = . - BACKSTOP_GAP);
  }
} INSERT AFTER .eh_frame;

SECTIONS {
  /* AT starts a new segment, even after other read-only data. */
  .rodata (ALIGN(4K) + BACKSTOP_GAP) : AT(ADDR(.rodata)) {
    HIDDEN(__backstop_xom_bound = .);
    HIDDEN(__backstop_checked_code_end = .);
    HIDDEN(__backstop_xom_size = .);
    QUAD(__backstop_xom_bound - __backstop_xom_start);
  }
} INSERT AFTER .iplt;
