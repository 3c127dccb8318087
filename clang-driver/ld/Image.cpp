//===- Image.cpp - An executable or a shared library ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Image.h"
#include "abi/Sections.h"
#include "llvm/Support/Endian.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

using File = object::ELFFile<ELFT>;

template <typename T> static T orEmpty(Expected<T> Value) {
  return expectedToOptional(std::move(Value)).value_or(T());
}

static StringRef stringAt(StringRef Table, uint64_t Offset) {
  return Table.substr(Offset).split('\0').first;
}

static void readDynamic(const File &Elf, const ELFT::Shdr &Symbols,
                        Image &Result) {
  const StringRef Names = orEmpty(Elf.getStringTableForSymtab(Symbols));
  const ArrayRef<ELFT::Sym> Table = orEmpty(Elf.symbols(&Symbols));
  for (const ELFT::Sym &Each : Table)
    if (Each.isDefined() && (Each.getType() == ELF::STT_FUNC ||
                             Each.getType() == ELF::STT_GNU_IFUNC))
      Result.Exports[stringAt(Names, Each.st_name)] = &Each;

  bool BindsNow = false;
  for (const ELFT::Dyn &Entry : orEmpty(Elf.dynamicEntries())) {
    if (Entry.d_tag == ELF::DT_SONAME)
      Result.SOName = stringAt(Names, Entry.getVal());
    else if (Entry.d_tag == ELF::DT_RUNPATH || Entry.d_tag == ELF::DT_RPATH)
      Result.RunPath = stringAt(Names, Entry.getVal());
    else if (Entry.d_tag == ELF::DT_NEEDED)
      Result.Needed.push_back(stringAt(Names, Entry.getVal()));
    BindsNow |=
        Entry.d_tag == ELF::DT_BIND_NOW ||
        (Entry.d_tag == ELF::DT_FLAGS && Entry.getVal() & ELF::DF_BIND_NOW);
  }

  for (const ELFT::Shdr &Section : orEmpty(Elf.sections())) {
    if (Section.sh_type != ELF::SHT_RELA ||
        !(Section.sh_flags & ELF::SHF_ALLOC))
      continue;
    for (const ELFT::Rela &Each : orEmpty(Elf.relas(Section))) {
      const uint32_t Type = Each.getType(/*isMips64EL=*/false),
                     Index = Each.getSymbol(/*isMips64EL=*/false);
      if (Type == ELF::R_X86_64_IRELATIVE)
        Result.LocalResolvers.push_back(Each.r_addend);
      if (!Index || Index >= Table.size())
        continue;
      const StringRef Name = stringAt(Names, Table[Index].st_name);
      Result.References[Each.r_offset] = Name;
      Result.IsBoundAtOnce[Name] |= BindsNow || Type != ELF::R_X86_64_JUMP_SLOT;
    }
  }
}

/// Reads .eh_frame_hdr as linkers write it: three words, and then a pair of
/// offsets for each function.
static void readFunctions(uint64_t Address, ArrayRef<uint8_t> Index,
                          Image &Result) {
  constexpr size_t HeaderSize = 12, RowSize = 8;
  for (size_t At = HeaderSize; At + RowSize <= Index.size(); At += RowSize)
    Result.Functions.insert(Address +
                            int32_t(support::endian::read32le(&Index[At])));
}

static void readRecords(ArrayRef<uint8_t> Bytes, Image &Result) {
  for (StoredRecord Record; Bytes.size() >= sizeof(Record);
       Bytes = Bytes.drop_front(sizeof(Record))) {
    std::memcpy(&Record, Bytes.data(), sizeof(Record));
    if (Record.Version &&
        Record.Owner == recordNumberOf(Mechanism::ShadowStack) &&
        !Result.codeAt(Record.Address).empty())
      Result.Records[Record.Address] = Record;
  }
}

std::optional<Image> Image::read(StringRef Bytes) {
  std::optional<File> Elf = expectedToOptional(File::create(Bytes));
  if (!Elf || !Elf->getHeader().checkMagic() || !isForX8664(Elf->getHeader()) ||
      Elf->getHeader().e_type == ELF::ET_REL)
    return std::nullopt;
  Image Result;
  ArrayRef<uint8_t> Records;
  for (const ELFT::Shdr &Section : orEmpty(Elf->sections())) {
    const StringRef Name = orEmpty(Elf->getSectionName(Section));
    const ArrayRef<uint8_t> Contents =
        orEmpty(Elf->getSectionContents(Section));
    if (Section.sh_type == ELF::SHT_DYNSYM)
      readDynamic(*Elf, Section, Result);
    else if (Name == ".eh_frame_hdr")
      readFunctions(Section.sh_addr, Contents, Result);
    else if (Name == sections::Records)
      Records = Contents;
    else if (Section.sh_flags & ELF::SHF_EXECINSTR)
      Result.Code.emplace_back(Section.sh_addr, Contents);
  }
  readRecords(Records, Result);
  return Result;
}

ArrayRef<uint8_t> Image::codeAt(uint64_t Address) const {
  for (auto [Start, Bytes] : Code)
    if (Address - Start < Bytes.size())
      return Bytes.drop_front(Address - Start);
  return {};
}
