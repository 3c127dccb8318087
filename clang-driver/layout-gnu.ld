/* layout-gnu.ld - Set a module's code apart from its data, with GNU ld
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Amends the linker's own script, which has all code between .init and .fini.
 * docs/internals/xom.md shows the result. layout-lld.ld must agree with this
 * file.
 */

#include "abi/RangeChecks.h"

SECTIONS {
  . = ALIGN(4K);
  HIDDEN(__backstop_xom_start = .);
  . += BACKSTOP_GAP;
} INSERT BEFORE .init;

SECTIONS {
  /* A gap of less than -z max-page-size would not end the segment before it. */
  .backstop.xom
      (ALIGN(CONSTANT(MAXPAGESIZE)) +
       MAX(BACKSTOP_GAP, CONSTANT(MAXPAGESIZE))) : {
    /* This empty input makes the section read-only, even before GNU ld 2.38. */
    KEEP(*(.rodata.backstop.xom))
    HIDDEN(__backstop_xom_bound = .);
    HIDDEN(__backstop_checked_code_end = .);
    HIDDEN(__backstop_xom_size = .);
    QUAD(ABSOLUTE(.) - ABSOLUTE(__backstop_xom_start));
  }
} INSERT AFTER .fini;
