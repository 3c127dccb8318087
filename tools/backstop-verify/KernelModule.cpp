//===- KernelModule.cpp - Links a module of Linux -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelModule.h"
#include "abi/RangeChecks.h"
#include "abi/Sections.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;
using File = object::ELF64LEFile;

/// The imports get the addresses from KernelBase up to the module's own.
static constexpr uint64_t ModuleBase = 0xffffffffa0000000;
static constexpr uint64_t MaxModuleSize = 1 << 30;
/// This much lies unused behind each section and each import.
static constexpr uint64_t Gap = 64;

namespace {

class Linker {
public:
  Linker(const File &Object, File::Elf_Shdr_Range Sections,
         MutableArrayRef<char> Copy, Binary &Out)
      : Object(Object), Sections(Sections), Copy(Copy), Out(Out) {}
  Error link();

private:
  /// Returns the place in the copy of \p Part, which lies in the object.
  template <typename T> T &inCopy(const T &Part) const {
    return *reinterpret_cast<T *>(
        &Copy[reinterpret_cast<const uint8_t *>(&Part) - Object.base()]);
  }
  Error place(const File::Elf_Shdr &Header);
  Error placeSections();
  Error placeSymbols(const File::Elf_Shdr &Table);
  Error relocate(const File::Elf_Shdr &Table);

  const File &Object;
  File::Elf_Shdr_Range Sections;
  MutableArrayRef<char> Copy;
  Binary &Out;
  /// These are indexed as the object's sections and symbols are.
  std::vector<uint64_t> SectionAddresses, SymbolAddresses;
  uint64_t Next = ModuleBase;
};

} // namespace

static StringRef nameOf(const File &Object, const File::Elf_Shdr &Header) {
  return expectedToOptional(Object.getSectionName(Header)).value_or("");
}

Error Linker::place(const File::Elf_Shdr &Header) {
  inCopy(Header).sh_addr = SectionAddresses[&Header - Sections.begin()] = Next;
  if (!Header.sh_size)
    return Error::success();
  if (Header.sh_size > MaxModuleSize ||
      Next - ModuleBase + Header.sh_size > MaxModuleSize)
    return createStringError("its sections are too large for a module");
  ArrayRef<uint8_t> Bytes;
  if (Header.sh_type != ELF::SHT_NOBITS) {
    if (Error E = Object.getSectionContents(Header).moveInto(Bytes))
      return E;
    Bytes = ArrayRef(&inCopy(Bytes.front()), Bytes.size());
  }
  Out.Segments.push_back({{Next, Next + Header.sh_size},
                          Header.sh_offset,
                          Bytes,
                          bool(Header.sh_flags & ELF::SHF_WRITE),
                          bool(Header.sh_flags & ELF::SHF_EXECINSTR)});
  Next += alignTo(Header.sh_size, Gap) + Gap;
  return Error::success();
}

/// As a kernel with range checks does, this leaves a gap between the data and
/// the code.
Error Linker::placeSections() {
  SectionAddresses.resize(Sections.size());
  for (bool IsCode : {false, true}) {
    for (const File::Elf_Shdr &Header : Sections) {
      if (!(Header.sh_flags & ELF::SHF_ALLOC))
        inCopy(Header).sh_addr = 0;
      else if (bool(Header.sh_flags & ELF::SHF_EXECINSTR) == IsCode)
        if (Error E = place(Header))
          return E;
    }
    Next += BACKSTOP_GAP;
  }
  return Out.Segments.empty() ? createStringError("it has no section to load")
                              : Error::success();
}

Error Linker::placeSymbols(const File::Elf_Shdr &Table) {
  File::Elf_Sym_Range Symbols;
  StringRef Names;
  if (Error E = Object.symbols(&Table).moveInto(Symbols))
    return E;
  if (Error E = Object.getStringTableForSymtab(Table).moveInto(Names))
    return E;
  for (const File::Elf_Sym &Entry : Symbols) {
    uint64_t Address = Entry.st_value;
    if (Entry.isUndefined()) {
      Address = KernelBase + Gap * Out.Imports.size();
      if (Error E = Entry.getName(Names).moveInto(Out.Imports[Address]))
        return E;
    } else if (Entry.st_shndx <
               std::min<size_t>(Sections.size(), ELF::SHN_LORESERVE)) {
      Address += SectionAddresses[Entry.st_shndx];
    }
    inCopy(Entry).st_value = SymbolAddresses.emplace_back(Address);
  }
  return Error::success();
}

Error Linker::relocate(const File::Elf_Shdr &Table) {
  if (Table.sh_info >= Sections.size())
    return createStringError("relocations are for a section that is missing");
  const File::Elf_Shdr &Home = Sections[Table.sh_info];
  if (!(Home.sh_flags & ELF::SHF_ALLOC) &&
      nameOf(Object, Home) != sections::Records)
    return Error::success();
  File::Elf_Rela_Range Entries;
  ArrayRef<uint8_t> Bytes;
  if (Error E = Object.relas(Table).moveInto(Entries))
    return E;
  if (Error E = Object.getSectionContents(Home).moveInto(Bytes))
    return E;

  for (const File::Elf_Rela &Entry : Entries) {
    uint32_t Type = Entry.getType(/*isMips64EL=*/false);
    uint32_t Symbol = Entry.getSymbol(/*isMips64EL=*/false);
    if (Type == ELF::R_X86_64_NONE)
      continue;
    bool IsWide = Type == ELF::R_X86_64_64 || Type == ELF::R_X86_64_PC64;
    bool IsRelative = Type == ELF::R_X86_64_PC32 ||
                      Type == ELF::R_X86_64_PLT32 || Type == ELF::R_X86_64_PC64;
    if (!IsWide && !IsRelative && Type != ELF::R_X86_64_32 &&
        Type != ELF::R_X86_64_32S)
      return createStringError("Linux cannot load a relocation of type %u",
                               Type);
    if (Symbol >= SymbolAddresses.size() ||
        Bytes.size() < SaturatingAdd<uint64_t>(Entry.r_offset, IsWide ? 8 : 4))
      return createStringError("a relocation is out of bounds");

    uint64_t Value = SymbolAddresses[Symbol] + uint64_t(Entry.r_addend);
    if (IsRelative)
      Value -= SectionAddresses[Table.sh_info] + Entry.r_offset;
    uint8_t *Place = &inCopy(Bytes[Entry.r_offset]);
    if (IsWide)
      support::endian::write64le(Place, Value);
    else
      support::endian::write32le(Place, Value);
  }
  return Error::success();
}

Error Linker::link() {
  if (Error E = placeSections())
    return E;
  for (const File::Elf_Shdr &Header : Sections)
    if (Header.sh_type == ELF::SHT_SYMTAB)
      if (Error E = placeSymbols(Header))
        return E;
  for (const File::Elf_Shdr &Header : Sections)
    if (Header.sh_type == ELF::SHT_RELA)
      if (Error E = relocate(Header))
        return E;
  return Error::success();
}

bool backstop::verify::isKernelModule(const File &Object) {
  std::optional<File::Elf_Shdr_Range> Sections =
      expectedToOptional(Object.sections());
  return Object.getHeader().e_type == ELF::ET_REL && Sections &&
         any_of(*Sections, [&](const File::Elf_Shdr &Header) {
           return ::nameOf(Object, Header) == ".gnu.linkonce.this_module";
         });
}

Error backstop::verify::linkKernelModule(const File &Object, Binary &Out) {
  File::Elf_Shdr_Range Sections;
  if (Error E = Object.sections().moveInto(Sections))
    return E;
  auto Copy = WritableMemoryBuffer::getNewUninitMemBuffer(Object.getBufSize());
  if (!Copy)
    return createStringError("it is too large to copy");
  std::copy_n(Object.base(), Object.getBufSize(), Copy->getBufferStart());
  Linker Link(Object, Sections, Copy->getBuffer(), Out);
  Out.Linked = std::move(Copy);
  return Link.link();
}
