//===- Exports.cpp - The dynamic symbols of loaded modules ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the tables that the loader reads. A module with only the older kind of
// hash table is searched from end to end.
//
//===----------------------------------------------------------------------===//

#include "core/Exports.h"
#include "os/Memory.h"
#include "os/Threads.h"

using namespace backstop;

Exports::Exports(const dl_phdr_info &Module)
    : Bias(Module.dlpi_addr), Path(Module.dlpi_name),
      Segments(Module.dlpi_phdr), SegmentCount(Module.dlpi_phnum) {
  for (unsigned I = 0; I < SegmentCount; ++I)
    if (Segments[I].p_type == PT_DYNAMIC)
      readDynamicSection(
          reinterpret_cast<const Elf64_Dyn *>(Bias + Segments[I].p_vaddr));
}

void Exports::readDynamicSection(const Elf64_Dyn *Entry) {
  for (Dynamic = Entry; Entry->d_tag != DT_NULL; ++Entry) {
    // The loader relocates these, unless the section is read-only.
    auto *Table = reinterpret_cast<char *>(Entry->d_un.d_ptr);
    if (!segmentOf(Table))
      Table = reinterpret_cast<char *>(Bias + Entry->d_un.d_ptr);
    if (Entry->d_tag == DT_SYMTAB)
      Symbols = reinterpret_cast<Elf64_Sym *>(Table);
    else if (Entry->d_tag == DT_STRTAB)
      Names = Table;
    else if (Entry->d_tag == DT_GNU_HASH)
      GnuHash = reinterpret_cast<const uint32_t *>(Table);
    else if (Entry->d_tag == DT_HASH)
      SysVHash = reinterpret_cast<const uint32_t *>(Table);
    else if (Entry->d_tag == DT_VERSYM)
      Versions = reinterpret_cast<const Elf64_Versym *>(Table);
    else if (Entry->d_tag == DT_RELA || Entry->d_tag == DT_JMPREL)
      Relocations[Entry->d_tag == DT_JMPREL].Entries =
          reinterpret_cast<const Elf64_Rela *>(Table);
    else if (Entry->d_tag == DT_RELASZ || Entry->d_tag == DT_PLTRELSZ)
      Relocations[Entry->d_tag == DT_PLTRELSZ].Size = Entry->d_un.d_val;
  }
}

const Elf64_Phdr *Exports::segmentOf(const void *Address) const {
  uintptr_t Offset = reinterpret_cast<uintptr_t>(Address) - Bias;
  for (unsigned I = 0; I < SegmentCount; ++I)
    if (Segments[I].p_type == PT_LOAD &&
        Offset - Segments[I].p_vaddr < Segments[I].p_memsz)
      return &Segments[I];
  return nullptr;
}

bool Exports::defines(uint32_t Index, const char *Name) const {
  return Symbols[Index].st_shndx != SHN_UNDEF &&
         stringsEqual(Names + Symbols[Index].st_name, Name);
}

/// Returns the index of the first symbol in the bucket of \p Name, or zero.
uint32_t Exports::startOfChain(const char *Name) const {
  const uint32_t BucketCount = GnuHash[0], FilterWords = GnuHash[2];
  const uint32_t *Buckets = GnuHash + 4 + 2 * FilterWords;
  uint32_t Hash = 5381;
  for (const char *Cursor = Name; *Cursor; ++Cursor)
    Hash = Hash * 33 + uint8_t(*Cursor);
  return BucketCount ? Buckets[Hash % BucketCount] : 0;
}

Elf64_Sym *Exports::findNext(const char *Name,
                             const Elf64_Sym *Previous) const {
  auto After = [&](uint32_t Index) -> uint32_t {
    if (!GnuHash)
      return SysVHash && Index + 1 < SysVHash[1] ? Index + 1 : 0;
    const uint32_t BucketCount = GnuHash[0], FirstHashed = GnuHash[1],
                   FilterWords = GnuHash[2];
    const uint32_t *Chains = GnuHash + 4 + 2 * FilterWords + BucketCount;
    // The lowest bit of an entry marks the end of its chain.
    return Chains[Index - FirstHashed] & 1 ? 0 : Index + 1;
  };
  uint32_t Index = Previous  ? After(Previous - Symbols)
                   : GnuHash ? startOfChain(Name)
                             : After(0);
  while (Index && !defines(Index, Name))
    Index = After(Index);
  return Index ? &Symbols[Index] : nullptr;
}

Elf64_Sym *Exports::find(const char *Name) const {
  constexpr Elf64_Versym NotDefault = 0x8000;
  Elf64_Sym *First = findNext(Name, nullptr);
  for (Elf64_Sym *Each = First; Each && Versions; Each = findNext(Name, Each))
    if (!(Versions[Each - Symbols] & NotDefault))
      return Each;
  return First;
}

uintptr_t Exports::addressOf(const char *Name) const {
  const Elf64_Sym *Symbol = find(Name);
  return Symbol ? Bias + Symbol->st_value : 0;
}

bool Exports::isInRelro(uintptr_t Page) const {
  // The loader rounds both ends of this range down.
  for (unsigned I = 0; I < SegmentCount; ++I)
    if (const uintptr_t Start = Bias + Segments[I].p_vaddr;
        Segments[I].p_type == PT_GNU_RELRO &&
        Page >= alignDown(Start, PageSize) &&
        Page < alignDown(Start + Segments[I].p_memsz, PageSize))
      return true;
  return false;
}

bool Exports::isBeingRelocated(uintptr_t &Word) const {
  return isInRelro(alignDown(uintptr_t(&Word), PageSize)) &&
         os::isWritable(&Word);
}

template <typename Function>
long Exports::whileWritable(uintptr_t First, uintptr_t Last,
                            Function Write) const {
  const uintptr_t Page = alignDown(First, PageSize);
  const size_t Size = alignDown(Last, PageSize) + PageSize - Page;
  const Elf64_Word Flags = segmentOf(reinterpret_cast<void *>(First))->p_flags;
  int Protection = PROT_READ | (Flags & PF_W ? PROT_WRITE : 0) |
                   (Flags & PF_X ? PROT_EXEC : 0);
  if (isInRelro(Page))
    Protection = PROT_READ;
  const bool IsReadOnly = !(Protection & PROT_WRITE);
  if (IsReadOnly)
    if (long Error = os::protect(Page, Size, Protection | PROT_WRITE))
      return Error;
  Write();
  return IsReadOnly ? os::protect(Page, Size, Protection) : 0;
}

long Exports::overwrite(uintptr_t &Word, uintptr_t Value) const {
  return whileWritable(uintptr_t(&Word), uintptr_t(&Word), [&] {
    __atomic_store_n(&Word, Value, __ATOMIC_RELAXED);
  });
}

long Exports::redirect(const Redirection *List, size_t Count) const {
  if (!Count)
    return 0;
  uintptr_t First = UINTPTR_MAX, Last = 0;
  for (size_t I = 0; I < Count; ++I) {
    First = min(First, uintptr_t(&List[I].Symbol->st_value));
    Last = max(Last, uintptr_t(&List[I].Symbol->st_value));
  }
  return whileWritable(First, Last, [&] {
    for (size_t I = 0; I < Count; ++I)
      __atomic_store_n(&List[I].Symbol->st_value, List[I].Target - Bias,
                       __ATOMIC_RELAXED);
  });
}

bool Exports::lists(Elf64_Sxword Tag, const char *Name) const {
  for (const Elf64_Dyn *Each = Dynamic; Each && Each->d_tag != DT_NULL; ++Each)
    if (Each->d_tag == Tag && stringsEqual(Names + Each->d_un.d_val, Name))
      return true;
  return false;
}

Exports Exports::firstWith(const char *Name, ModuleWalk Walk) {
  return firstWhere([&](const Exports &Each) { return Each.find(Name); }, Walk);
}

Exports Exports::around(uintptr_t Address) {
  return firstWhere([&](const Exports &Each) {
    return Each.segmentOf(reinterpret_cast<void *>(Address));
  });
}

bool Exports::wasAnyUnloaded() {
  return dl_iterate_phdr([](dl_phdr_info *Module, size_t,
                            void *) { return Module->dlpi_subs ? 1 : -1; },
                         nullptr) > 0;
}
