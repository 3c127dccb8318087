//===- Sections.h - The names of sections -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The names have no quotes, so that assembly and linker scripts can use them.
// C++ code takes the strings at the end of this file.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_SECTIONS_H
#define BACKSTOP_ABI_SECTIONS_H

// gold keeps what describes code that it discards, and lets only a section
// whose name starts with .gnu.build.attributes refer to such code.

/// Holds the function records of Records.h.
#define BACKSTOP_RECORDS_SECTION .gnu.build.attributes_backstop.functions

/// Lists the runtime's functions, each as an address and an unused ULEB128.
#define BACKSTOP_RUNTIME_LIST_SECTION .gnu.build.attributes_backstop

/// Holds the addresses of each split-stack thunk and of its target.
#define BACKSTOP_CALLEES_SECTION .backstop.callees

/// A linker script gathers the sections .text.PREFIX.* into .text.PREFIX. The
/// first prefix is for split-stack code, and the second for shuffled code.
#define BACKSTOP_SPLIT_PREFIX __backstop_split
#define BACKSTOP_SHUFFLED_PREFIX __backstop_shuffled

#ifndef __ASSEMBLER__

#define BACKSTOP_QUOTE(Name) #Name
#define BACKSTOP_NAME(Macro) BACKSTOP_QUOTE(Macro)

namespace backstop::sections {

inline constexpr char Records[] = BACKSTOP_NAME(BACKSTOP_RECORDS_SECTION);
inline constexpr char RuntimeList[] =
    BACKSTOP_NAME(BACKSTOP_RUNTIME_LIST_SECTION);
inline constexpr char Callees[] = BACKSTOP_NAME(BACKSTOP_CALLEES_SECTION);
inline constexpr char SplitPrefix[] = BACKSTOP_NAME(BACKSTOP_SPLIT_PREFIX);
inline constexpr char SplitText[] =
    ".text." BACKSTOP_NAME(BACKSTOP_SPLIT_PREFIX);
inline constexpr char ShuffledPrefix[] =
    BACKSTOP_NAME(BACKSTOP_SHUFFLED_PREFIX);
inline constexpr char ShuffledText[] =
    ".text." BACKSTOP_NAME(BACKSTOP_SHUFFLED_PREFIX);

} // namespace backstop::sections

#undef BACKSTOP_NAME
#undef BACKSTOP_QUOTE

#endif // __ASSEMBLER__

#endif // BACKSTOP_ABI_SECTIONS_H
