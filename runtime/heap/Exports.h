//===- Exports.h - The dynamic symbols of loaded modules --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Unlike dlsym this allocates nothing, sees modules that were loaded with
// RTLD_LOCAL, and does not take a PLT entry for a definition.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HEAP_EXPORTS_H
#define BACKSTOP_HEAP_EXPORTS_H

#include "common/Base.h"

#include <link.h>

namespace backstop::heap {

class Exports {
public:
  /// Those of the earliest module that defines \p Name, or else none.
  static Exports firstWith(const char *Name);

  /// The definition of \p Name, in whichever version comes first, or null.
  Elf64_Sym *find(const char *Name) const;
  /// Zero if \p Name is not defined.
  uintptr_t addressOf(const char *Name) const;

  /// The header of the loaded segment that holds \p Address, or null.
  const Elf64_Phdr *segmentOf(const void *Address) const;

  uintptr_t bias() const { return Bias; }
  /// Empty for the executable.
  const char *path() const { return Path; }

private:
  Exports() = default;
  explicit Exports(const dl_phdr_info &Module);

  void readDynamicSection(const Elf64_Dyn *Entry);
  bool defines(uint32_t Index, const char *Name) const;
  Elf64_Sym *findByGnuHash(const char *Name) const;

  uintptr_t Bias = 0;
  const char *Path = "";
  const Elf64_Phdr *Segments = nullptr;
  unsigned SegmentCount = 0;
  Elf64_Sym *Symbols = nullptr;
  const char *Names = nullptr;
  const uint32_t *GnuHash = nullptr, *SysVHash = nullptr;
};

} // namespace backstop::heap

#endif // BACKSTOP_HEAP_EXPORTS_H
