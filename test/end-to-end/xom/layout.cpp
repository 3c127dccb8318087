// In each kind of link, the code lies between two gaps, below all that the
// program reads, and shares no page of the file with it.
//
// DEFINE: %{flags} =
// DEFINE: %{build} = %clangxx_xom %checks -O2 %{flags} %s -o %t
// DEFINE: %{test} = %{build} && %t && %{build} -fuse-ld=lld && %t
// RUN: %{test}
// REDEFINE: %{flags} = -fno-pie -no-pie -Wl,--gc-sections -ffunction-sections -fdata-sections
// RUN: %{test}
// REDEFINE: %{flags} = -static -mcmodel=large
// RUN: %{test}
// REDEFINE: %{flags} = -static-pie -mcmodel=medium -mlarge-data-threshold=1
// RUN: %{test}
// RUN: %{build} -flto=thin -Wl,--icf=all && %t

#include <assert.h>
#include <link.h>
#include <stdint.h>

[[gnu::visibility("hidden")]] extern const char __backstop_xom_start[],
    __backstop_xom_bound[];

static const uintptr_t Gap = 2 << 20, Page = 4096;
static const int Constants[] = {1, 2, 3};
static int Variable;

static uintptr_t number(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

[[gnu::section("own_section")]] static int checkSegments(dl_phdr_info *Module,
                                                         size_t, void *) {
  uintptr_t Start = number(__backstop_xom_start);
  uintptr_t Bound = number(__backstop_xom_bound);
  uintptr_t EndInFile = 0;
  bool LastWasCode = false;
  for (int I = 0; I < Module->dlpi_phnum; ++I) {
    const Elf64_Phdr &Segment = Module->dlpi_phdr[I];
    if (Segment.p_type != PT_LOAD)
      continue;
    uintptr_t First = Module->dlpi_addr + Segment.p_vaddr;
    uintptr_t End = First + Segment.p_memsz;
    bool IsCode = Segment.p_flags & PF_X;
    assert(IsCode ? First >= Start + Gap && End <= Bound - Gap
                  : End <= Start || First >= Bound);
    if (IsCode != LastWasCode)
      assert(Segment.p_offset / Page > (EndInFile - 1) / Page);
    EndInFile = Segment.p_offset + Segment.p_filesz;
    LastWasCode = IsCode;
  }
  return 1;
}

int main() {
  const void *const Data[] = {Constants, "literal", &Variable};
  for (const void *Each : Data)
    assert(number(Each) >= number(__backstop_xom_bound));
  return !dl_iterate_phdr(checkSegments, nullptr);
}
