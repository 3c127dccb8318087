//===- CodeShape.cpp - Clues from x86-64 machine code ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Matches byte patterns. x86 cannot be decoded backwards with certainty, so
// data now and then passes for a call.
//
//===----------------------------------------------------------------------===//

#include "core/CodeShape.h"
#include "core/FrameRule.h"
#include "core/Module.h"
#include "os/Maps.h"
#include "os/Peek.h"

namespace backstop {

static uint8_t byteAt(uintptr_t Address) {
  return peekOrZero<uint8_t>(Address);
}

/// The target of a branch that ends at \p End in a displacement of type \p T.
template <typename T> static uintptr_t branchTarget(uintptr_t End) {
  return End + peekOrZero<T>(End - sizeof(T));
}

static bool followsDirectCall(uintptr_t Address) {
  return byteAt(Address - 5) == 0xe8 &&
         Module().findCode(branchTarget<int32_t>(Address));
}

/// Looks for opcode FF /2 with an operand that ends at \p Address.
static bool followsIndirectCall(uintptr_t Address) {
  for (unsigned Length = 2; Length <= 7; ++Length) {
    uintptr_t Start = Address - Length;
    if (byteAt(Start) != 0xff)
      continue;
    uint8_t ModRm = byteAt(Start + 1);
    unsigned Mod = ModRm >> 6, Base = ModRm & 7;
    bool HasSib = Mod != 3 && Base == 4;
    if (HasSib)
      Base = byteAt(Start + 2) & 7;
    unsigned Displacement = Mod == 1 ? 1 : 0;
    if (Mod == 2 || (Mod == 0 && Base == 5))
      Displacement = 4;
    if ((ModRm >> 3 & 7) == 2 && Length == 2 + HasSib + Displacement)
      return true;
  }
  return false;
}

bool isReturnAddress(uintptr_t Address) {
  if (Address < PageSize || Address >> 56)
    return false;
  bool FollowsCall = followsDirectCall(Address) || followsIndirectCall(Address);
  if (!Module().findCode(Address - 1)) {
    Mapping Generated;
    return FollowsCall && findMapping(Address, Generated) &&
           Generated.Executable;
  }
  // Execute-only code gets the benefit of the doubt.
  FrameRule Rule;
  return FollowsCall || !isReadable(Address - 1) ||
         (findFrameRule(Address - 1, Rule) && Rule.IsSignalFrame);
}

static bool isPltEntry(uintptr_t Address) {
  constexpr uint32_t Endbr64 = 0xfa1e0ff3;
  if (peekOrZero<uint32_t>(Address) == Endbr64)
    Address += sizeof(Endbr64);
  Address += byteAt(Address) == 0xf2; // The bnd prefix.
  return byteAt(Address) == 0xff && byteAt(Address + 1) == 0x25;
}

static bool hasJumpTo(uintptr_t Function, uintptr_t Target) {
  constexpr size_t MaxSearch = 16 * 1024;
  FrameRule Rule;
  if (!findFrameRule(Function, Rule))
    return false;
  uintptr_t End = min(Rule.FunctionEnd, Function + MaxSearch);
  for (uintptr_t At = Function; At < End; ++At) {
    uint8_t Opcode = byteAt(At);
    if ((Opcode == 0xe9 && branchTarget<int32_t>(At + 5) == Target) ||
        (Opcode == 0xeb && branchTarget<int8_t>(At + 2) == Target))
      return true;
  }
  return false;
}

bool mayHaveCalled(uintptr_t ReturnAddress, uintptr_t Function) {
  if (!followsDirectCall(ReturnAddress))
    return true;
  uintptr_t Target = branchTarget<int32_t>(ReturnAddress);
  return Target == Function || isPltEntry(Target) ||
         hasJumpTo(Target, Function);
}

size_t bytesAllocatedAt(uintptr_t Pc) {
  constexpr uint32_t SubImm8 = 0xec8348, SubImm32 = 0xec8148,
                     AndImm8 = 0xe48348;
  for (size_t Size = 0;;) {
    uint32_t Opcode = peekOrZero<uint32_t>(Pc) & 0xffffff;
    bool HasRex = byteAt(Pc) == 0x41;
    if ((byteAt(Pc + HasRex) & 0xf8) == 0x50) { // push
      Size += sizeof(uintptr_t);
      Pc += 1 + HasRex;
    } else if (Opcode == AndImm8) {
      Pc += 4;
    } else if (Opcode == SubImm8) {
      return Size + byteAt(Pc + 3);
    } else {
      return Size + (Opcode == SubImm32 ? peekOrZero<uint32_t>(Pc + 3) : 0);
    }
  }
}

} // namespace backstop
