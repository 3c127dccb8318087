//===- Binary.cpp - A linked program or library ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binary.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace backstop::verify;

template <typename T>
static const T *findAt(const std::vector<T> &Sorted, uint64_t Address) {
  auto After = partition_point(
      Sorted, [&](const T &Each) { return Each.Memory.Begin <= Address; });
  return After != Sorted.begin() && After[-1].Memory.contains(Address)
             ? &After[-1]
             : nullptr;
}

const Segment *Binary::segmentAt(uint64_t Address) const {
  return findAt(Segments, Address);
}

const Section *Binary::sectionAt(uint64_t Address) const {
  return findAt(Sections, Address);
}

const Section *Binary::sectionNamed(StringRef Name) const {
  auto Found =
      find_if(Sections, [&](const Section &S) { return S.Name == Name; });
  return Found == Sections.end() ? nullptr : &*Found;
}

ArrayRef<uint8_t> Binary::bytesAt(uint64_t Address) const {
  const Segment *S = segmentAt(Address);
  if (!S || Address - S->Memory.Begin >= S->Bytes.size())
    return {};
  return S->Bytes.drop_front(Address - S->Memory.Begin);
}

std::optional<uint64_t> Binary::wordAt(uint64_t Address) const {
  if (auto Found = Relocations.find(Address); Found != Relocations.end())
    return Found->second.Symbol.empty() ? Found->second.Target : std::nullopt;
  ArrayRef<uint8_t> Bytes = bytesAt(Address);
  if (Bytes.size() < sizeof(uint64_t))
    return std::nullopt;
  return support::endian::read64le(Bytes.data());
}

std::optional<uint64_t> Binary::ownTargetOf(uint64_t Address) const {
  if (auto Found = Relocations.find(Address); Found != Relocations.end())
    return Found->second.Target;
  return IsPositionIndependent ? std::nullopt : wordAt(Address);
}

bool Binary::isReadOnly(uint64_t Address) const {
  const Segment *S = segmentAt(Address);
  return S && (!S->IsWritable || Relro.contains(Address));
}

bool Binary::isInOffsetTable(uint64_t Address) const {
  const Section *S = sectionAt(Address);
  return S && S->Name.starts_with(".got");
}

Range Binary::code() const {
  Range All;
  for (const Segment &S : Segments)
    if (S.IsExecutable)
      All = {All.size() ? All.Begin : S.Memory.Begin, S.Memory.End};
  return All;
}

Range Binary::image() const {
  return {Segments.front().Memory.Begin, Segments.back().Memory.End};
}
