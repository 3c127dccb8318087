//===- Constants.cpp - Constants among the instructions -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A constant lies between the functions that have unwind information, in a
// stretch whose address some instruction spells out. Both are facts of the
// binary, so a forged pointer cannot reveal any other page, not even by way of
// the padding between functions.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Constants.h"
#include "core/FrameRule.h"
#include "core/Print.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "os/Memory.h"

using namespace backstop;
using namespace backstop::xom;

static uint8_t byteAt(uintptr_t At) { return *reinterpret_cast<uint8_t *>(At); }

static intptr_t displacementAt(uintptr_t At) {
  int32_t Value;
  copyBytes(&Value, reinterpret_cast<void *>(At), sizeof(Value));
  return Value;
}

/// The length of a ModR/M byte with a 32-bit displacement.
constexpr size_t OperandSize = 5;

/// Whether \p At holds a ModR/M byte that addresses \p Target relative to rip.
/// An immediate may follow the operand, and adds to the address.
static bool isRelativeOperand(uintptr_t At, Span Target,
                              size_t MaxImmediate = 0) {
  if ((byteAt(At) & 0xc7) != 5)
    return false;
  uintptr_t Address = At + OperandSize + displacementAt(At + 1);
  return Target.overlaps({Address, Address + MaxImmediate + 1});
}

/// Whether the instruction at \p Pc has an address within \p Target in it.
static bool readsByName(Span Code, uintptr_t Pc, Span Target) {
  constexpr size_t MaxBeforeOperand = 8, MaxImmediate = 4;
  for (uintptr_t At = Pc + 1;
       At <= min(Pc + MaxBeforeOperand, Code.End - OperandSize); ++At)
    if (isRelativeOperand(At, Target, MaxImmediate) ||
        Target.contains(displacementAt(At + 1)))
      return true;
  return false;
}

/// Whether a "lea" anywhere in \p Code takes an address within \p Target.
static bool isAddressTaken(Span Code, Span Target) {
  for (uintptr_t At = Code.Start + 2; At + OperandSize <= Code.End; ++At)
    if (byteAt(At - 1) == 0x8d && (byteAt(At - 2) & 0xfb) == 0x48 &&
        isRelativeOperand(At, Target))
      return true;
  return false;
}

static Span codeSegmentAt(const Image &Module, uintptr_t Address) {
  for (const Elf64_Phdr &Segment : Module)
    if (isCode(Segment) && Module.memoryOf(Segment).contains(Address))
      return Module.memoryOf(Segment);
  return {};
}

static bool reveal(Span Stretch) {
  const Span Pages = Stretch.pages();
  verbose(1,
          "the code from %p to %p holds constants, and has range checks only",
          reinterpret_cast<void *>(Pages.Start),
          reinterpret_cast<void *>(Pages.End));
  return !os::protect(Pages.Start, Pages.size(), PROT_READ | PROT_EXEC);
}

bool xom::revealConstant(const Image &Module, uintptr_t Address, uintptr_t Pc) {
  const Span Code = codeSegmentAt(Module, Address);
  Span Stretch;
  if (!Code.contains(Pc) || !findUnwindGap(Address, Stretch.Start, Stretch.End))
    return false;
  Stretch = {max(Stretch.Start, Code.Start), min(Stretch.End, Code.End)};
  OpenKey Access;
  return (readsByName(Code, Pc, Stretch) || isAddressTaken(Code, Stretch)) &&
         reveal(Stretch);
}

/// Gives the end of the trap or the nop at \p At, or else \p At.
static uintptr_t skipFiller(uintptr_t At, uintptr_t End) {
  uintptr_t Next = At;
  while (Next + 1 < End && (byteAt(Next) == 0x66 || byteAt(Next) == 0x2e))
    ++Next;
  if (byteAt(Next) == 0x90 || byteAt(Next) == 0xcc)
    return Next + 1;
  if (Next + 3 > End || byteAt(Next) != 0x0f || byteAt(Next + 1) != 0x1f)
    return At;
  // The rest of a long nop is zeros.
  return Next + 3;
}

/// Whether \p Stretch holds only traps, nops and zeros.
static bool isPadding(Span Stretch) {
  for (uintptr_t At = Stretch.Start; At < Stretch.End;) {
    const uintptr_t Next = byteAt(At) ? skipFiller(At, Stretch.End) : At + 1;
    if (Next == At)
      return false;
    At = Next;
  }
  return true;
}

/// The entry \p Tag of \p Module's dynamic section, or zero.
static uintptr_t dynamicValue(const Image &Module, Elf64_Sxword Tag) {
  const Elf64_Phdr *Dynamic = Module.find(PT_DYNAMIC);
  if (!Dynamic)
    return staticValue ? staticValue(Tag) : 0;
  for (auto *Entry =
           reinterpret_cast<const Elf64_Dyn *>(Module.memoryOf(*Dynamic).Start);
       Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == Tag)
      return Entry->d_un.d_val;
  return 0;
}

/// Takes the start files' code off the front of \p Stretch. It has no unwind
/// information and is in every library, and the first object's constants may
/// follow it.
static Span skipStartFiles(const Image &Module, Span Stretch) {
  constexpr size_t InitSize = 32, MaxSize = 256;
  if (Stretch.Start == Module.Bias + dynamicValue(Module, DT_INIT))
    Stretch.Start = min(Stretch.Start + InitSize, Stretch.End);
  // The compiler's start file ends with a constructor of a few bytes.
  const Span Front = {Stretch.Start, min(Stretch.Start + MaxSize, Stretch.End)};
  const auto *Constructors = reinterpret_cast<const uintptr_t *>(
      Module.Bias + dynamicValue(Module, DT_INIT_ARRAY));
  const size_t Count = dynamicValue(Module, DT_INIT_ARRAYSZ) / sizeof(void *);
  for (size_t I = 0; I < Count; ++I)
    if (Front.contains(Constructors[I]))
      return {Constructors[I] + 1, Stretch.End};
  return Stretch;
}

/// Ends \p Stretch where the sections of the start files begin.
static Span upToStartFiles(const Image &Module, Span Stretch) {
  for (Elf64_Sxword Tag : (Elf64_Sxword[]){DT_INIT, DT_FINI})
    if (const uintptr_t At = Module.Bias + dynamicValue(Module, Tag);
        Stretch.contains(At))
      Stretch.End = At;
  return Stretch;
}

/// Whether the operand at \p At addresses a jump through the offset table. A
/// static executable has such stubs for its ifuncs, with no unwind information.
static bool addressesStub(Span Code, uintptr_t At) {
  constexpr uint32_t EndBranch = 0xfa1e0ff3;
  uintptr_t Target = At + OperandSize + displacementAt(At + 1);
  if (!Code.contains(Target + 1 + sizeof(EndBranch)))
    return false;
  if (uint32_t(displacementAt(Target)) == EndBranch)
    Target += sizeof(EndBranch);
  return byteAt(Target) == 0xff && byteAt(Target + 1) == 0x25;
}

/// Whether \p At follows a REX.W prefix. libc's comparison after each system
/// call has an opcode there that looks like a relative operand.
static bool isOpcode(Span Code, uintptr_t At) {
  return At >= Code.Start + 2 && byteAt(At - 1) == 0x48 &&
         byteAt(At - 2) != 0x0f;
}

/// Reveals those of the \p Count sorted \p Stretches that some operand in
/// \p Module addresses relative to rip.
static void revealNamed(const Image &Module, const Span *Stretches,
                        size_t Count) {
  const Span Code = codeSegmentAt(Module, Stretches[0].Start);
  const Span All = {Stretches[0].Start, Stretches[Count - 1].End};
  uint64_t Revealed = 0;
  for (uintptr_t At = Code.Start; At + OperandSize <= Code.End; ++At)
    if (isRelativeOperand(At, All) && !isOpcode(Code, At) &&
        !addressesStub(Code, At))
      for (size_t I = 0; I < Count; ++I)
        if (!(Revealed >> I & 1) && isRelativeOperand(At, Stretches[I]))
          Revealed |= uint64_t(reveal(Stretches[I])) << I;
}

void xom::revealAllConstants(const Image &Module) {
  // This is .eh_frame_hdr as linkers write it.
  struct Index {
    uint32_t Encodings;
    int32_t Frames;
    uint32_t Count;
    struct {
      int32_t Start, Entry;
    } Rows[];
  };
  constexpr uint32_t UsualEncodings = 0x3b031b01;
  const Elf64_Phdr *Segment = Module.find(PT_GNU_EH_FRAME);
  const uintptr_t Base = Segment ? Module.memoryOf(*Segment).Start : 0;
  const auto *Table = reinterpret_cast<const Index *>(Base);
  if (!Table || Table->Encodings != UsualEncodings || !Table->Count)
    return;

  OpenKey Access;
  constexpr size_t Batch = 64;
  Span Stretches[Batch];
  size_t Count = 0;
  for (uint32_t I = 0; I <= Table->Count; ++I) {
    const bool IsLast = I == Table->Count;
    const uintptr_t Next = Base + Table->Rows[I - IsLast].Start;
    const Span Code = codeSegmentAt(Module, Next);
    Span Stretch = {Code.Start, Next};
    if (I) {
      // An entry has its function's start and size after two other words.
      const uintptr_t Start = Base + Table->Rows[I - 1].Start;
      const uintptr_t Field = Base + Table->Rows[I - 1].Entry + 8;
      if (Field + displacementAt(Field) != Start)
        continue;
      Stretch.Start = Start + displacementAt(Field + 4);
    }
    if (IsLast)
      Stretch.End = Code.End;
    if (Stretch.Start >= Stretch.End || !Code.contains(Stretch.Start) ||
        isPadding(Stretch))
      continue;
    Stretch = upToStartFiles(Module, skipStartFiles(Module, Stretch));
    if (isPadding(Stretch))
      continue;
    if (Count == Batch) {
      revealNamed(Module, Stretches, Count);
      Count = 0;
    }
    Stretches[Count++] = Stretch;
  }
  if (Count)
    revealNamed(Module, Stretches, Count);
}
