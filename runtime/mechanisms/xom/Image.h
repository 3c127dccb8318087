//===- Image.h - The program headers of a loaded module ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Start-up reads these directly: unlike a report, it can trust the loader.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_IMAGE_H
#define BACKSTOP_MECHANISMS_XOM_IMAGE_H

#include "base/Base.h"

#include <elf.h>

namespace backstop::xom {

/// The addresses from Start up to but not including End.
struct Span {
  uintptr_t Start, End;

  size_t size() const { return End - Start; }
  bool contains(uintptr_t At) const { return At >= Start && At < End; }
  bool overlaps(Span Other) const {
    return max(Start, Other.Start) < min(End, Other.End);
  }
  Span pages() const {
    return {alignDown(Start, PageSize), alignUp(End, PageSize)};
  }
};

inline bool isCode(const Elf64_Phdr &Segment) {
  return Segment.p_type == PT_LOAD && Segment.p_flags & PF_X && Segment.p_memsz;
}

struct Image {
  const Elf64_Phdr *Segments;
  unsigned Count;
  uintptr_t Bias;

  static Image at(uintptr_t Header) {
    auto *File = reinterpret_cast<const Elf64_Ehdr *>(Header);
    Image Result = {
        reinterpret_cast<const Elf64_Phdr *>(Header + File->e_phoff),
        File->e_phnum, 0};
    // The first segment starts with the header.
    Result.Bias = Header - alignDown(Result.find(PT_LOAD)->p_vaddr, PageSize);
    return Result;
  }

  const Elf64_Phdr *begin() const { return Segments; }
  const Elf64_Phdr *end() const { return Segments + Count; }

  const Elf64_Phdr *find(uint32_t Type) const {
    for (const Elf64_Phdr &Segment : *this)
      if (Segment.p_type == Type)
        return &Segment;
    return nullptr;
  }

  Span memoryOf(const Elf64_Phdr &Segment) const {
    return {Bias + Segment.p_vaddr, Bias + Segment.p_vaddr + Segment.p_memsz};
  }
};

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_IMAGE_H
