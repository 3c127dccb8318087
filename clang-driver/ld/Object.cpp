//===- Object.cpp - The tables of a relocatable object --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Object.h"

using namespace backstop::ld;
using namespace llvm;
using namespace llvm::ELF;

Expected<Object> Object::read(StringRef Bytes) {
  auto File = object::ELFFile<ELFT>::create(Bytes);
  if (!File)
    return File.takeError();
  if (!isForX8664(File->getHeader()))
    return createStringError("not an object for x86-64");
  Object Result(Bytes, *File);
  if (Error E = File->sections().moveInto(Result.Sections))
    return E;
  if (Error E = File->getSectionStringTable(Result.Sections)
                    .moveInto(Result.SectionNames))
    return E;
  Result.readSections();
  if (Error E = Result.readSymbols())
    return E;
  return Result;
}

void Object::readSections() {
  GroupOf.resize(Sections.size());
  RelocatedBy.resize(Sections.size());
  for (auto [Index, Section] : enumerate(Sections)) {
    if (Section.sh_type == SHT_SYMTAB) {
      SymbolTable = &Section;
    } else if (Section.sh_type == SHT_SYMTAB_SHNDX) {
      IndexTable = &Section;
    } else if (Section.sh_type == SHT_RELA || Section.sh_type == SHT_CREL) {
      if (Section.sh_info < Sections.size())
        RelocatedBy[Section.sh_info] = Index;
    } else if (Section.sh_type == SHT_GROUP) {
      ArrayRef<ELFT::Word> Words = contentsOf<ELFT::Word>(Section);
      if (!Words.empty() && (Words.front() & GRP_COMDAT))
        for (unsigned Member : Words.drop_front())
          if (Member < Sections.size())
            GroupOf[Member] = Index;
    }
  }
}

Error Object::readSymbols() {
  ArrayRef<ELFT::Sym> Table;
  if (SymbolTable)
    Table = contentsOf<ELFT::Sym>(*SymbolTable);
  if (Table.empty())
    return createStringError("no symbols");
  StringRef Names;
  if (Error E =
          File.getStringTableForSymtab(*SymbolTable, Sections).moveInto(Names))
    return E;
  ArrayRef<ELFT::Word> Indices;
  if (IndexTable)
    Indices = contentsOf<ELFT::Word>(*IndexTable);
  Symbols.reserve(Table.size());
  for (const ELFT::Sym &Raw : Table) {
    Symbol S{"", &Raw, unsigned(Symbols.size()), 0};
    if (Error E = Raw.getName(Names).moveInto(S.Name))
      return E;
    if (Error E = File.getSectionIndex(Raw, Table, Indices).moveInto(S.Section))
      return E;
    if (S.Section >= Sections.size())
      return createStringError("a symbol lies in no section");
    Symbols.push_back(S);
  }
  return Error::success();
}

StringRef Object::nameOf(const ELFT::Shdr &Section) const {
  return expectedToOptional(File.getSectionName(Section, SectionNames))
      .value_or("");
}

std::vector<ELFT::Rela> Object::relocationsOf(unsigned Section) const {
  if (!RelocatedBy[Section])
    return {};
  const ELFT::Shdr &Table = Sections[RelocatedBy[Section]];
  if (Table.sh_type == SHT_RELA)
    return contentsOf<ELFT::Rela>(Table);
  auto Decoded = expectedToOptional(File.crels(Table));
  return Decoded ? Decoded->second : std::vector<ELFT::Rela>();
}

const Symbol &Object::targetOf(const ELFT::Rela &Relocation) const {
  unsigned Index = Relocation.getSymbol(/*isMips64EL=*/false);
  return Symbols[Index < Symbols.size() ? Index : 0];
}
