/* large-lld.ld - Keep the large code model's functions between the gaps
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Follows layout-lld.ld, and the scripts that gather protected functions: the
 * first pattern that matches a section takes it.
 */

SECTIONS {
  .ltext : { *(.ltext .ltext.*) }
} INSERT AFTER .text;
