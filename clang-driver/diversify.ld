/* diversify.ld - Shuffle the functions
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Amends the own script of GNU ld or lld. Each function has a section with a
 * random name. They fill whole pages, so that the runtime can write keys there.
 */

SECTIONS {
  .text.__backstop_shuffled : ALIGN(4K) {
    HIDDEN(__backstop_diversify_start = .);
    *(SORT_BY_NAME(.text.__backstop_shuffled.*))
    *(SORT_BY_NAME(.ltext.__backstop_shuffled.*))
    . = ALIGN(4K);
    HIDDEN(__backstop_diversify_end = .);
  }
} INSERT AFTER .text;
