//===- Reader.cpp - Read an ELF file --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "KernelModule.h"
#include "KernelTables.h"
#include "UnwindTables.h"
#include "abi/Sections.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/DataExtractor.h"

#include <cstring>

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;
using File = object::ELF64LEFile;

/// The end of user space.
static constexpr uint64_t AddressLimit = uint64_t(1) << 47;
/// Linux leaves the last 2 MiB of the address space unused.
static constexpr uint64_t KernelLimit = -(uint64_t(2) << 20);

/// The section of the function records in Backstop 0.1.0. A file that was
/// linked from objects of both ages has this and the present one.
static constexpr StringLiteral ReleasedRecordsName = ".backstop.functions";

namespace {

class Reader {
public:
  /// \p Known is what linking has already told of a kernel module.
  Reader(const File &ELF, StringRef Contents, Binary Known = {})
      : ELF(ELF), Contents(Contents), Result(std::move(Known)) {}
  Expected<Binary> read();

private:
  Error readSegments();
  Error readSection(const File::Elf_Shdr &Header);
  Error readSymbols(const File::Elf_Shdr &Header);
  Error readRelocations(const File::Elf_Shdr &Header);
  Error readPackedRelocations(const File::Elf_Shdr &Header);
  Error readDynamicFlags(const File::Elf_Shdr &Header);
  Error readRecords(const File::Elf_Shdr &Header);
  Error readRuntimeList(const File::Elf_Shdr &Header);
  std::optional<Range> makeRange(uint64_t Begin, uint64_t Size) const;
  bool isCode(Range R) const;
  bool isPerCPU(uint64_t Address) const;

  const File &ELF;
  StringRef Contents;
  Binary Result;
};

} // namespace

static Error damaged(const Twine &Why) {
  return createStringError("truncated or damaged: " + Why);
}

static Error damaged(Error Why) { return damaged(toString(std::move(Why))); }

std::optional<Range> Reader::makeRange(uint64_t Begin, uint64_t Size) const {
  uint64_t Limit = Result.IsKernel ? KernelLimit : AddressLimit;
  if (Begin > Limit || Size > Limit - Begin)
    return std::nullopt;
  return Range{Begin, Begin + Size};
}

/// Linux links its per-CPU data at small offsets, which are not addresses.
bool Reader::isPerCPU(uint64_t Address) const {
  return Result.IsKernel && Address < KernelBase;
}

bool Reader::isCode(Range R) const {
  const Segment *S = Result.segmentAt(R.Begin);
  return S && S->IsExecutable && Result.bytesAt(R.Begin).size() >= R.size();
}

Error Reader::readSegments() {
  File::Elf_Phdr_Range Headers;
  if (Error E = ELF.program_headers().moveInto(Headers))
    return damaged(std::move(E));
  if (!isAddrAligned(Align(8), Headers.data()))
    return damaged("its program headers are not aligned");
  // A program's first segment is its lowest.
  const auto *First = find_if(Headers, [](const File::Elf_Phdr &Header) {
    return Header.p_type == ELF::PT_LOAD;
  });
  Result.IsKernel = First != Headers.end() && First->p_vaddr >= KernelBase;
  for (const File::Elf_Phdr &Header : Headers) {
    if ((Header.p_type != ELF::PT_LOAD && Header.p_type != ELF::PT_GNU_RELRO) ||
        isPerCPU(Header.p_vaddr))
      continue;
    std::optional<Range> Memory = makeRange(Header.p_vaddr, Header.p_memsz);
    if (!Memory)
      return damaged("a segment lies outside user space");
    if (Header.p_type == ELF::PT_GNU_RELRO) {
      Result.Relro = *Memory;
      continue;
    }
    StringRef Bytes = Contents.substr(Header.p_offset, Header.p_filesz);
    if (Bytes.size() != Header.p_filesz)
      return damaged("a segment goes past the end of the file");
    if (!Memory->size())
      continue;
    if (!Result.Segments.empty() && Memory->Begin < Result.image().End)
      return damaged("its segments overlap, or are out of order");
    Result.Segments.push_back(
        {*Memory, Header.p_offset,
         arrayRefFromStringRef(Bytes.take_front(Memory->size())),
         bool(Header.p_flags & ELF::PF_W), bool(Header.p_flags & ELF::PF_X)});
  }
  return Result.Segments.empty() ? damaged("it has no segment to load")
                                 : Error::success();
}

Error Reader::readSymbols(const File::Elf_Shdr &Header) {
  File::Elf_Sym_Range Symbols;
  StringRef Names;
  if (Error E = ELF.symbols(&Header).moveInto(Symbols))
    return damaged(std::move(E));
  if (Error E = ELF.getStringTableForSymtab(Header).moveInto(Names))
    return damaged(std::move(E));
  for (const File::Elf_Sym &Entry : Symbols) {
    if (Result.IsKernel) {
      std::optional<StringRef> Name = expectedToOptional(Entry.getName(Names));
      if (Name && Name->starts_with("__"))
        Result.Landmarks[*Name] = Entry.st_value;
    }
    std::optional<Range> Code = makeRange(Entry.st_value, Entry.st_size);
    // Linux gives no type to assembly that is not called as a function is.
    bool NamesCode = Entry.getType() == ELF::STT_FUNC ||
                     (Result.IsKernel && Entry.getType() == ELF::STT_NOTYPE &&
                      Entry.st_size);
    if (!NamesCode || Entry.isUndefined() || !Code || !isCode(*Code))
      continue;
    StringRef Name;
    if (Error E = Entry.getName(Names).moveInto(Name))
      return damaged(std::move(E));
    Result.Symbols.push_back({Name, *Code, Entry.getBinding() != ELF::STB_LOCAL,
                              Header.sh_type == ELF::SHT_DYNSYM});
  }
  return Error::success();
}

Error Reader::readRelocations(const File::Elf_Shdr &Header) {
  File::Elf_Rela_Range Entries;
  if (Error E = ELF.relas(Header).moveInto(Entries))
    return damaged(std::move(E));
  for (const File::Elf_Rela &Entry : Entries) {
    Relocation &Word = Result.Relocations[Entry.r_offset];
    uint32_t Type = Entry.getType(/*isMips64EL=*/false);
    if (Type == ELF::R_X86_64_RELATIVE)
      Word.Target = Entry.r_addend;
    if (!Entry.getSymbol(/*isMips64EL=*/false))
      continue;

    const File::Elf_Shdr *Table = nullptr;
    const File::Elf_Sym *Named = nullptr;
    StringRef Names;
    if (Error E = ELF.getSection(Header.sh_link).moveInto(Table))
      return damaged(std::move(E));
    if (Error E = ELF.getRelocationSymbol(Entry, Table).moveInto(Named))
      return damaged(std::move(E));
    if (Error E = ELF.getStringTableForSymtab(*Table).moveInto(Names))
      return damaged(std::move(E));
    if (Error E = Named->getName(Names).moveInto(Word.Symbol))
      return damaged(std::move(E));
    if (Named->isDefined() && Named->getType() != ELF::STT_GNU_IFUNC &&
        Named->getType() != ELF::STT_TLS)
      Word.Target = Named->st_value + uint64_t(Entry.r_addend);
  }
  return Error::success();
}

Error Reader::readPackedRelocations(const File::Elf_Shdr &Header) {
  File::Elf_Relr_Range Packed;
  if (Error E = ELF.relrs(Header).moveInto(Packed))
    return damaged(std::move(E));
  for (const File::Elf_Rel &Entry : ELF.decode_relrs(Packed))
    if (std::optional<uint64_t> Target = Result.wordAt(Entry.r_offset))
      Result.Relocations[Entry.r_offset].Target = Target;
  return Error::success();
}

Error Reader::readDynamicFlags(const File::Elf_Shdr &Header) {
  ArrayRef<File::Elf_Dyn> Entries;
  if (Error E = ELF.getSectionContentsAsArray<File::Elf_Dyn>(Header).moveInto(
          Entries))
    return damaged(std::move(E));
  for (const File::Elf_Dyn &Entry : Entries)
    if (Entry.getTag() == ELF::DT_FLAGS_1 && Entry.getVal() & ELF::DF_1_PIE)
      Result.IsLibrary = false;
  return Error::success();
}

Error Reader::readRecords(const File::Elf_Shdr &Header) {
  ArrayRef<uint8_t> Bytes;
  if (Error E = ELF.getSectionContents(Header).moveInto(Bytes))
    return damaged(std::move(E));
  if (Bytes.size() % sizeof(StoredRecord))
    return damaged("its last function record is cut short");
  // Gold keeps the records of the code that it discards.
  bool IsDiscarded = false;
  for (; !Bytes.empty(); Bytes = Bytes.drop_front(sizeof(StoredRecord))) {
    StoredRecord Stored;
    std::memcpy(&Stored, Bytes.data(), sizeof(Stored));
    uint64_t Begin = Stored.Address;
    // A header gives the address of the section that the next records are for.
    if (!Stored.Version && !Stored.Owner && !Stored.Outcome && !Stored.Flags &&
        !Stored.Size) {
      IsDiscarded = !Begin;
      continue;
    }
    if (Stored.Version && Stored.Version < RecordVersion)
      return createStringError(
          "a function record has version %u, from before the first release of "
          "Backstop; rebuild all of its objects",
          Stored.Version);
    std::optional<Mechanism> Owner = mechanismNumbered(Stored.Owner);
    if (Stored.Version != RecordVersion || !Owner ||
        !isKnownOutcome(*Owner, Stored.Outcome))
      return createStringError(
          "a function record is damaged, or from a later Backstop: version %u, "
          "mechanism %u, outcome %u",
          Stored.Version, Stored.Owner, Stored.Outcome);
    std::optional<Range> Code = makeRange(Begin, Stored.Size);
    // An empty function can lie at the very end.
    if (IsDiscarded || !Begin || (Code && !Code->size() && !isCode(*Code)))
      continue;
    if (!Code || !isCode(*Code))
      return damaged("the function record for 0x" + Twine::utohexstr(Begin) +
                     " lies outside the code");
    Result.Records.push_back({*Owner, {Stored.Outcome, Stored.Flags}, *Code});
  }
  return Error::success();
}

Error Reader::readRuntimeList(const File::Elf_Shdr &Header) {
  ArrayRef<uint8_t> Bytes;
  if (Error E = ELF.getSectionContents(Header).moveInto(Bytes))
    return damaged(std::move(E));
  DataExtractor List(Bytes, /*IsLittleEndian=*/true, sizeof(uint64_t));
  DataExtractor::Cursor Next(0);
  while (Next && !List.eof(Next)) {
    Result.RuntimeFunctions.push_back(List.getAddress(Next));
    List.getULEB128(Next);
  }
  if (Error E = Next.takeError())
    return damaged("the list of the runtime's functions: " +
                   toString(std::move(E)));
  return Error::success();
}

Error Reader::readSection(const File::Elf_Shdr &Header) {
  StringRef Name;
  if (Error E = ELF.getSectionName(Header).moveInto(Name))
    return damaged(std::move(E));
  if (Header.sh_type == ELF::SHT_SYMTAB) {
    Result.HasSymbols = true;
    return readSymbols(Header);
  }
  if (Name == sections::Records || Name == ReleasedRecordsName)
    return readRecords(Header);
  if (Name == sections::RuntimeList)
    return readRuntimeList(Header);
  // .tbss takes no addresses.
  if (!(Header.sh_flags & ELF::SHF_ALLOC) || !Header.sh_size ||
      isPerCPU(Header.sh_addr) ||
      (Header.sh_flags & ELF::SHF_TLS && Header.sh_type == ELF::SHT_NOBITS))
    return Error::success();

  bool IsExecutable = Header.sh_flags & ELF::SHF_EXECINSTR;
  if (IsExecutable && Header.sh_type == ELF::SHT_NOBITS)
    return createStringError("holds debug information, but not the code");
  std::optional<Range> Memory = makeRange(Header.sh_addr, Header.sh_size);
  if (!Memory || (IsExecutable && !isCode(*Memory)))
    return damaged("the section " + Name + " lies outside its segment");
  Result.Sections.push_back({Name, *Memory, IsExecutable});
  switch (Header.sh_type) {
  case ELF::SHT_DYNSYM:
    return readSymbols(Header);
  case ELF::SHT_DYNAMIC:
    return readDynamicFlags(Header);
  case ELF::SHT_RELA:
    return readRelocations(Header);
  case ELF::SHT_RELR:
    return readPackedRelocations(Header);
  default:
    return Error::success();
  }
}

Expected<Binary> Reader::read() {
  const File::Elf_Ehdr &Header = ELF.getHeader();
  bool IsModule = Result.IsKernel = Result.Linked != nullptr;
  if (Header.e_type == ELF::ET_REL && !IsModule)
    return createStringError("an object file; link it first");
  if (Header.e_type != ELF::ET_EXEC && Header.e_type != ELF::ET_DYN &&
      !IsModule)
    return createStringError("neither an executable nor a shared library");
  Result.IsLibrary = Result.IsPositionIndependent =
      Header.e_type == ELF::ET_DYN;
  Result.Entry = Header.e_entry;

  File::Elf_Shdr_Range Sections;
  if (Header.e_shoff > Contents.size())
    return damaged("its section headers lie past the end of the file");
  if (Error E = ELF.sections().moveInto(Sections))
    return damaged(std::move(E));
  if (Sections.empty())
    return createStringError(
        "its section headers were removed, and the function records with them");
  if (Error E = IsModule ? Error::success() : readSegments())
    return E;
  for (const File::Elf_Shdr &Each : Sections)
    if (Error E = readSection(Each))
      return E;
  sort(Result.RuntimeFunctions);
  sort(Result.Sections, [](const Section &A, const Section &B) {
    return A.Memory.Begin < B.Memory.Begin;
  });
  if (auto Low = adjacent_find(Result.Sections,
                               [](const Section &A, const Section &B) {
                                 return A.Memory.overlaps(B.Memory);
                               });
      Low != Result.Sections.end())
    return damaged("the sections " + Low[0].Name + " and " + Low[1].Name +
                   " overlap");
  if (Error E = readUnwindTables(Result))
    return damaged(std::move(E));
  if (Result.IsKernel && !Result.HasSymbols)
    return createStringError(
        "a kernel without symbols; verify it before stripping");
  if (Result.IsKernel)
    readKernelTables(Result);
  return std::move(Result);
}

Expected<Binary> backstop::verify::readBinary(StringRef Contents) {
  if (Contents.empty())
    return createStringError("the file is empty");
  if (Contents.starts_with("!<"))
    return createStringError("an archive; link it first");
  if (!Contents.starts_with(ELF::ElfMagic))
    return createStringError("not an ELF file");
  if (Contents.size() < sizeof(File::Elf_Ehdr))
    return damaged("its header is cut short");
  File ELF = cantFail(File::create(Contents));
  const File::Elf_Ehdr &Header = ELF.getHeader();
  if (Header.getFileClass() != ELF::ELFCLASS64 ||
      Header.getDataEncoding() != ELF::ELFDATA2LSB ||
      Header.e_machine != ELF::EM_X86_64)
    return createStringError("an ELF file, but not for x86-64");
  if (!isKernelModule(ELF))
    return Reader(ELF, Contents).read();
  Binary Module;
  if (Error E = linkKernelModule(ELF, Module))
    return damaged(std::move(E));
  StringRef Linked = Module.Linked->getBuffer();
  File Copy = cantFail(File::create(Linked));
  return Reader(Copy, Linked, std::move(Module)).read();
}
