/* splitstack.ld - Gather the functions that use the split stack
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Amends the own script of GNU ld or lld, so that an indirect call can tell by
 * its target's address whether that is protected.
 */

#include "abi/Sections.h"

SECTIONS {
  .text.BACKSTOP_SPLIT_PREFIX : {
    HIDDEN(__backstop_splitstack_code_start = .);
    HIDDEN(__backstop_two_stack_code_start = .);
    *(SORT_BY_NAME(.text.BACKSTOP_SPLIT_PREFIX.BACKSTOP_SHUFFLED_PREFIX.*))
    *(SORT_BY_NAME(.ltext.BACKSTOP_SPLIT_PREFIX.BACKSTOP_SHUFFLED_PREFIX.*))
    *(.text.BACKSTOP_SPLIT_PREFIX.unlikely.*
      .ltext.BACKSTOP_SPLIT_PREFIX.unlikely.*)
    *(.text.BACKSTOP_SPLIT_PREFIX.* .ltext.BACKSTOP_SPLIT_PREFIX.*)
    HIDDEN(__backstop_splitstack_code_end = .);
    HIDDEN(__backstop_two_stack_code_end = .);
  }
} INSERT AFTER .text;
