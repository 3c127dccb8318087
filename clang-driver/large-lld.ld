/* large-lld.ld - Put the large code model's functions with the other code
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * lld puts them ahead of .eh_frame_hdr, and the runtime's functions after it. It
 * then sorts that index wrongly, and exceptions find no handler. They would also
 * lie outside the gaps of execute-only code.
 *
 * Follows layout-lld.ld, and the scripts that gather protected functions: the
 * first pattern that matches a section takes it.
 */

SECTIONS {
  .ltext : { *(.ltext .ltext.*) }
} INSERT AFTER .text;
