/* diversify.ld - Shuffle the functions
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Amends the own script of GNU ld or lld. Each function has a section with a
 * random name. They fill whole pages, so that the runtime can write keys there.
 */

#include "abi/Sections.h"

SECTIONS {
  .text.BACKSTOP_SHUFFLED_PREFIX : ALIGN(4K) {
    HIDDEN(__backstop_diversify_start = .);
    *(SORT_BY_NAME(.text.BACKSTOP_SHUFFLED_PREFIX.*))
    *(SORT_BY_NAME(.ltext.BACKSTOP_SHUFFLED_PREFIX.*))
    . = ALIGN(4K);
    HIDDEN(__backstop_diversify_end = .);
  }
} INSERT AFTER .text;
