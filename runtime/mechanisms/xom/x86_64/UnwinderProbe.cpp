//===- UnwinderProbe.cpp - libgcc's look at code --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The test is known by its instructions, as libgcc may be stripped or linked
// in:
//
//     cmpb   $0x48, (%reg)
//     jne    no                # or je to the next line
//     movabs $0x050f0000000fc0c7, %reg
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/UnwinderProbe.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "os/Peek.h"

using namespace backstop;

static uint8_t byteAt(uintptr_t At) { return peekOrZero<uint8_t>(At); }

/// The end of the comparison at \p Pc, or zero if it is something else.
static uintptr_t skipComparison(uintptr_t Pc) {
  Pc += byteAt(Pc) == 0x41; // REX.B
  uint8_t ModRm = byteAt(Pc + 1);
  unsigned Mod = ModRm >> 6, Operation = ModRm >> 3 & 7, Base = ModRm & 7;
  if (byteAt(Pc) != 0x80 || Operation != 7 || Mod > 1 || (!Mod && Base == 5))
    return 0;
  Pc += 2 + (Base == 4) + Mod;
  return byteAt(Pc) == 0x48 ? Pc + 1 : 0;
}

static bool loadsRestOfSigreturn(uintptr_t Pc) {
  constexpr uint64_t Rest = 0x050f0000000fc0c7;
  constexpr unsigned SearchLength = 32;
  for (unsigned I = 0; I < SearchLength; ++I)
    if (peekOrZero<uint64_t>(Pc + I) == Rest)
      return true;
  return false;
}

/// Where the code at \p Pc goes on if the zero flag is set.
static uintptr_t followEqual(uintptr_t Pc) {
  if (byteAt(Pc) == 0x74)
    return Pc + 2 + peekOrZero<int8_t>(Pc + 1);
  if (byteAt(Pc) == 0x0f && byteAt(Pc + 1) == 0x84)
    return Pc + 6 + peekOrZero<int32_t>(Pc + 2);
  return Pc;
}

bool xom::skipUnwinderProbe(ucontext_t &Context) {
  greg_t *Registers = Context.uc_mcontext.gregs;
  OpenKey Access;
  uintptr_t Next = skipComparison(Registers[REG_RIP]);
  if (!Next || !loadsRestOfSigreturn(followEqual(Next)))
    return false;
  constexpr greg_t ZeroFlag = 0x40;
  Registers[REG_EFL] &= ~ZeroFlag;
  Registers[REG_RIP] = Next;
  return true;
}
