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

#include "xom/Constants.h"
#include "common/FrameRule.h"
#include "common/Print.h"
#include "common/Syscall.h"
#include "xom/Keys.h"

#include <sys/mman.h>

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

bool xom::revealConstant(const Image &Module, uintptr_t Address, uintptr_t Pc) {
  const Span Code = codeSegmentAt(Module, Address);
  Span Stretch;
  if (!Code.contains(Pc) || !findUnwindGap(Address, Stretch.Start, Stretch.End))
    return false;
  Stretch = {max(Stretch.Start, Code.Start), min(Stretch.End, Code.End)};
  OpenKey Access;
  if (!readsByName(Code, Pc, Stretch) && !isAddressTaken(Code, Stretch))
    return false;
  const Span Pages = Stretch.pages();
  verbose(1,
          "the code from %p to %p holds constants, and has range checks only",
          reinterpret_cast<void *>(Pages.Start),
          reinterpret_cast<void *>(Pages.End));
  return !sys(SYS_mprotect, Pages.Start, Pages.size(), PROT_READ | PROT_EXEC);
}
