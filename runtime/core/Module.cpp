//===- Module.cpp - The loaded ELF file behind an address -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The loader's list is writable and may be corrupt or changing, so every read
// is checked and every walk is bounded.
//
//===----------------------------------------------------------------------===//

#include "core/Module.h"
#include "core/Print.h"
#include "core/Settings.h"
#include "os/Files.h"
#include "os/Maps.h"
#include "os/Peek.h"

#include <link.h>

/// A static executable may have no dynamic section.
extern "C" __attribute__((weak, visibility("hidden")))
const Elf64_Dyn OwnDynamicSection[] asm("_DYNAMIC");

namespace backstop {

bool staysLoaded() {
  for (const Elf64_Dyn *Entry = OwnDynamicSection; Entry; ++Entry) {
    if (Entry->d_tag == DT_NULL)
      return false;
    if (Entry->d_tag == DT_DEBUG ||
        (Entry->d_tag == DT_FLAGS_1 &&
         Entry->d_un.d_val & (DF_1_NODELETE | DF_1_PIE)))
      break;
  }
  return true;
}

/// This bounds a walk of the loader's list, which may have been overwritten.
constexpr unsigned MaxModules = 4096;

template <typename Visitor>
bool Module::anySegment(uint32_t Type, uint32_t Flags, Visitor Visit) const {
  Elf64_Phdr Segment;
  for (unsigned I = 0;
       I < SegmentCount && peek(Segments + I * sizeof(Segment), Segment); ++I) {
    uintptr_t Start = Bias + Segment.p_vaddr;
    if (Segment.p_type == Type && (Segment.p_flags & Flags) == Flags &&
        Visit(Start, Start + Segment.p_memsz))
      return true;
  }
  return false;
}

bool Module::load(uintptr_t ElfHeader) {
  *this = Module();
  Elf64_Ehdr File;
  if (!peek(ElfHeader, File) ||
      !skipPrefix(reinterpret_cast<char *>(File.e_ident), ELFMAG))
    return false;
  Header = ElfHeader;
  Segments = Header + File.e_phoff;
  SegmentCount = File.e_phnum;
  // The first segment starts with the header.
  return anySegment(PT_LOAD, 0, [&](uintptr_t Start, uintptr_t) {
    Bias = Header - alignDown(Start, PageSize);
    return true;
  });
}

bool Module::holdsCode(uintptr_t Address) const {
  return anySegment(PT_LOAD, PF_X, [&](uintptr_t Start, uintptr_t End) {
    return Address >= Start && Address < End;
  });
}

uintptr_t Module::firstLinkMap() const {
  uintptr_t First = 0;
  anySegment(PT_DYNAMIC, 0, [&](uintptr_t At, uintptr_t End) {
    for (Elf64_Dyn Entry; At < End && peek(At, Entry); At += sizeof(Entry))
      if (Entry.d_tag == DT_DEBUG)
        First = peekOrZero(Entry.d_un.d_ptr + offsetof(r_debug, r_map));
    return true;
  });
  return First;
}

bool Module::findCode(uintptr_t Address) {
  if (load(alignDown(settings().ProgramHeaders, PageSize)) &&
      holdsCode(Address))
    return true;

  uintptr_t Next = firstLinkMap();
  link_map Entry;
  for (unsigned I = 0; I < MaxModules && peek(Next, Entry); ++I) {
    // Libraries are linked at address 0, so the bias locates the header.
    if (Entry.l_addr <= Address && load(Entry.l_addr) && holdsCode(Address)) {
      LoaderName = uintptr_t(Entry.l_name);
      return true;
    }
    Next = uintptr_t(Entry.l_next);
  }
  return load(settings().Vdso) && holdsCode(Address);
}

int Module::iterate(int (*Visit)(dl_phdr_info *, size_t, void *),
                    void *Argument) {
  Module Each;
  Each.load(alignDown(settings().ProgramHeaders, PageSize));
  uintptr_t Next = Each.firstLinkMap();
  link_map Entry;
  for (unsigned I = 0; I < MaxModules && peek(Next, Entry); ++I) {
    Next = uintptr_t(Entry.l_next);
    // The executable comes first.
    if (I && !Each.load(Entry.l_addr))
      continue;
    dl_phdr_info Info = {};
    Info.dlpi_addr = Each.Bias;
    Info.dlpi_name = Entry.l_name;
    Info.dlpi_phdr = reinterpret_cast<const Elf64_Phdr *>(Each.Segments);
    Info.dlpi_phnum = Each.SegmentCount;
    if (const int Result = Visit(&Info, sizeof(Info), Argument))
      return Result;
  }
  return 0;
}

uintptr_t Module::frameIndex() const {
  uintptr_t Index = 0;
  anySegment(PT_GNU_EH_FRAME, 0, [&](uintptr_t Start, uintptr_t) {
    Index = Start;
    return true;
  });
  return Index;
}

void Module::getPath(char *Path, size_t Size) const {
  // The kernel's name is absolute, and is marked if the file has been replaced.
  Mapping Unused;
  if (findMapping(Header, Unused, Path, Size) && *Path)
    return;
  size_t Length = 0;
  while (Length + 1 < Size &&
         (Path[Length] = peekOrZero<char>(LoaderName + Length)))
    ++Length;
  Path[Length] = '\0';
  if (Length)
    return;
  long Count = os::readLink("/proc/self/exe", Path, Size - 1);
  if (Header == settings().Vdso || Count <= 0)
    format(Path, Size, Header == settings().Vdso ? "[vdso]" : "[executable]");
  else
    Path[Count] = '\0';
}

void Module::getBuildId(char *Hex, size_t Size) const {
  *Hex = '\0';
  anySegment(PT_NOTE, 0, [&](uintptr_t At, uintptr_t End) {
    constexpr uint32_t Gnu = 'G' | 'N' << 8 | 'U' << 16;
    for (Elf64_Nhdr Note; At < End && peek(At, Note);) {
      uintptr_t Name = At + sizeof(Note);
      uintptr_t Bytes = Name + alignUp(Note.n_namesz, 4);
      if (Note.n_type == NT_GNU_BUILD_ID && peekOrZero<uint32_t>(Name) == Gnu) {
        for (size_t I = 0; I < Note.n_descsz && 2 * I + 2 < Size; ++I)
          format(Hex + 2 * I, 3, "%02x", peekOrZero<uint8_t>(Bytes + I));
        return true;
      }
      At = Bytes + alignUp(Note.n_descsz, 4);
    }
    return false;
  });
}

} // namespace backstop
