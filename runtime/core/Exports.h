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

#ifndef BACKSTOP_CORE_EXPORTS_H
#define BACKSTOP_CORE_EXPORTS_H

#include "base/Base.h"

#include <link.h>

namespace backstop {

/// A way to visit the loaded modules.
using ModuleWalk = int (*)(int (*)(dl_phdr_info *, size_t, void *), void *);

class Exports {
public:
  /// Stands for no module.
  Exports() = default;

  /// Returns the exports of the earliest module for which \p IsWanted holds, or
  /// else none.
  template <typename Predicate>
  static Exports firstWhere(Predicate IsWanted,
                            ModuleWalk Walk = dl_iterate_phdr);
  /// Returns the exports of the earliest module that defines \p Name, or else
  /// none.
  static Exports firstWith(const char *Name, ModuleWalk Walk = dl_iterate_phdr);
  /// Returns the exports of libc, or none in a static executable.
  static Exports ofLibc(ModuleWalk Walk = dl_iterate_phdr) {
    return firstWith("gnu_get_libc_version", Walk);
  }
  /// Returns the exports of the module that holds \p Address, or else none.
  static Exports around(uintptr_t Address);

  /// Whether any module has been unloaded from the process.
  static bool wasAnyUnloaded();

  explicit operator bool() const { return Segments; }

  /// The definition of \p Name, in its default version if it has one, or null.
  Elf64_Sym *find(const char *Name) const;
  /// Returns the definitions of \p Name one by one, in all versions, and then
  /// null. \p Previous is null at first.
  Elf64_Sym *findNext(const char *Name, const Elf64_Sym *Previous) const;
  /// Returns zero if \p Name is not defined.
  uintptr_t addressOf(const char *Name) const;

  /// The header of the loaded segment that holds \p Address, or null.
  const Elf64_Phdr *segmentOf(const void *Address) const;

  /// Calls \p Visit with the name of each symbol that the loader binds for this
  /// module, and the place that it writes. A call that the linker has bound is
  /// not among them.
  template <typename Function> void forEachReference(Function Visit) const {
    for (const RelocationTable &Table : Relocations)
      for (size_t I = 0; I < Table.Size / sizeof(Elf64_Rela); ++I)
        if (const size_t Symbol = ELF64_R_SYM(Table.Entries[I].r_info))
          Visit(Names + Symbols[Symbol].st_name,
                Bias + Table.Entries[I].r_offset);
  }

  // These return zero or an error. Other threads may be reading the word
  // that they change, and the module must be fully relocated.

  struct Redirection {
    /// This is one of the module's own symbols.
    Elf64_Sym *Symbol;
    uintptr_t Target;
  };

  /// Makes the loader bind later references to each symbol to its target.
  long redirect(const Redirection *List, size_t Count) const;
  long redirect(Elf64_Sym &Symbol, uintptr_t Target) const {
    const Redirection Only = {&Symbol, Target};
    return redirect(&Only, 1);
  }
  /// Whether the loader has yet to make \p Word read-only, and so is still
  /// relocating the module.
  bool isBeingRelocated(uintptr_t &Word) const;
  /// Sets a word of this module, even one that is read-only.
  long overwrite(uintptr_t &Word, uintptr_t Value) const;

  /// Whether the module has an entry \p Tag, such as DT_NEEDED, for \p Name.
  bool lists(Elf64_Sxword Tag, const char *Name) const;
  /// The file's name, without its folder.
  const char *fileName() const { return baseName(Path); }

  uintptr_t bias() const { return Bias; }
  /// Returns the file's path, which is empty for the executable.
  const char *path() const { return Path; }

private:
  struct RelocationTable {
    const Elf64_Rela *Entries = nullptr;
    size_t Size = 0;
  };

  explicit Exports(const dl_phdr_info &Module);

  /// Runs \p Write while the pages from \p First to \p Last, which are
  /// protected alike, are writable.
  template <typename Function>
  long whileWritable(uintptr_t First, uintptr_t Last, Function Write) const;

  void readDynamicSection(const Elf64_Dyn *Entry);
  bool defines(uint32_t Index, const char *Name) const;
  bool isInRelro(uintptr_t Page) const;
  uint32_t startOfChain(const char *Name) const;

  uintptr_t Bias = 0;
  const char *Path = "";
  const Elf64_Phdr *Segments = nullptr;
  unsigned SegmentCount = 0;
  Elf64_Sym *Symbols = nullptr;
  const char *Names = nullptr;
  const uint32_t *GnuHash = nullptr, *SysVHash = nullptr;
  const Elf64_Versym *Versions = nullptr;
  const Elf64_Dyn *Dynamic = nullptr;
  /// The ordinary table of relocations, and that of the PLT.
  RelocationTable Relocations[2];
};

template <typename Predicate>
Exports Exports::firstWhere(Predicate IsWanted, ModuleWalk Walk) {
  struct Search {
    Predicate &IsWanted;
    Exports Found;
  } State = {IsWanted, {}};
  Walk(
      [](dl_phdr_info *Module, size_t, void *Argument) {
        auto &State = *static_cast<Search *>(Argument);
        Exports Candidate(*Module);
        if (!State.IsWanted(Candidate))
          return 0;
        State.Found = Candidate;
        return 1;
      },
      &State);
  return State.Found;
}

} // namespace backstop

#endif // BACKSTOP_CORE_EXPORTS_H
