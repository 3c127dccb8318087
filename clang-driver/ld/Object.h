//===- Object.h - The tables of a relocatable object ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_OBJECT_H
#define BACKSTOP_DRIVER_LD_OBJECT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/Object/ELF.h"
#include <vector>

namespace backstop::ld {

using ELFT = llvm::object::ELF64LE;

inline bool isForX8664(const ELFT::Ehdr &Header) {
  return Header.getFileClass() == llvm::ELF::ELFCLASS64 &&
         Header.e_machine == llvm::ELF::EM_X86_64;
}

struct Symbol {
  llvm::StringRef Name;
  const ELFT::Sym *Raw;
  unsigned Index;
  /// The section that defines it, or 0.
  unsigned Section;

  bool isLocal() const { return Raw->getBinding() == llvm::ELF::STB_LOCAL; }
  bool isWeak() const { return Raw->getBinding() == llvm::ELF::STB_WEAK; }
  bool isFunction() const {
    return Section && Raw->getType() == llvm::ELF::STT_FUNC;
  }
  std::pair<unsigned, uint64_t> place() const {
    return {Section, Raw->st_value};
  }
};

/// A view of an x86-64 object, whose bytes must outlive it.
class Object {
public:
  /// Fails if \p Bytes are anything else.
  static llvm::Expected<Object> read(llvm::StringRef Bytes);

  llvm::StringRef bytes() const { return Bytes; }
  llvm::StringRef nameOf(const ELFT::Shdr &Section) const;

  /// The entries of \p Section, or none if it is malformed.
  template <typename T>
  llvm::ArrayRef<T> contentsOf(const ELFT::Shdr &Section) const {
    return llvm::expectedToOptional(File.getSectionContentsAsArray<T>(Section))
        .value_or(llvm::ArrayRef<T>());
  }

  /// The relocations that apply to the section with the index \p Section.
  std::vector<ELFT::Rela> relocationsOf(unsigned Section) const;

  /// The symbol that \p Relocation refers to, or else the null symbol.
  const Symbol &targetOf(const ELFT::Rela &Relocation) const;

  llvm::ArrayRef<ELFT::Shdr> Sections;
  const ELFT::Shdr *SymbolTable = nullptr;
  /// The table of large section indices, if there is one.
  const ELFT::Shdr *IndexTable = nullptr;
  std::vector<Symbol> Symbols;
  /// The index of each section's COMDAT group, or 0.
  std::vector<unsigned> GroupOf;

private:
  Object(llvm::StringRef Bytes, llvm::object::ELFFile<ELFT> File)
      : Bytes(Bytes), File(std::move(File)) {}

  void readSections();
  llvm::Error readSymbols();

  llvm::StringRef Bytes;
  llvm::object::ELFFile<ELFT> File;
  llvm::StringRef SectionNames;
  /// The index of each section's relocation section, or 0.
  std::vector<unsigned> RelocatedBy;
};

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_OBJECT_H
