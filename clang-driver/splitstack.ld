/* splitstack.ld - Gather the functions that use the split stack
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Amends the own script of GNU ld or lld, so that an indirect call can tell by
 * its target's address whether that is protected.
 */

SECTIONS {
  .text.__backstop_split : {
    HIDDEN(__backstop_splitstack_code_start = .);
    *(SORT_BY_NAME(.text.__backstop_split.__backstop_shuffled.*))
    *(SORT_BY_NAME(.ltext.__backstop_split.__backstop_shuffled.*))
    *(.text.__backstop_split.unlikely.* .ltext.__backstop_split.unlikely.*)
    *(.text.__backstop_split.* .ltext.__backstop_split.*)
    HIDDEN(__backstop_splitstack_code_end = .);
  }
} INSERT AFTER .text;
