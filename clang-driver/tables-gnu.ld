/* tables-gnu.ld - Put the unwind tables where range checks guard them
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Follows layout-gnu.ld. The tables come between the code and the gap after it,
 * on pages of their own, so that protection keys leave them to the unwinder.
 */

SECTIONS {
  /* GNU ld starts a segment only at a multiple of -z max-page-size. */
  .eh_frame_hdr ALIGN(CONSTANT(MAXPAGESIZE)) : { *(.eh_frame_hdr) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
} INSERT BEFORE .backstop.xom;
