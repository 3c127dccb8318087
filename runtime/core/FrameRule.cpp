//===- FrameRule.cpp - What .eh_frame says about one instruction ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Looks a function up in .eh_frame_hdr and runs its call frame instructions.
// The names of the constants are DWARF's. 64-bit lengths are left out.
//
//===----------------------------------------------------------------------===//

#include "core/FrameRule.h"
#include "core/DwarfReader.h"
#include "core/Module.h"
#include "os/Peek.h"

namespace backstop {
namespace {

enum : uint8_t {
  DW_CFA_nop = 0x00,
  DW_CFA_advance_loc1 = 0x02,
  DW_CFA_advance_loc2 = 0x03,
  DW_CFA_advance_loc4 = 0x04,
  DW_CFA_offset_extended = 0x05,
  DW_CFA_restore_extended = 0x06,
  DW_CFA_undefined = 0x07,
  DW_CFA_same_value = 0x08,
  DW_CFA_register = 0x09,
  DW_CFA_remember_state = 0x0a,
  DW_CFA_restore_state = 0x0b,
  DW_CFA_def_cfa = 0x0c,
  DW_CFA_def_cfa_register = 0x0d,
  DW_CFA_def_cfa_offset = 0x0e,
  DW_CFA_def_cfa_expression = 0x0f,
  DW_CFA_expression = 0x10,
  DW_CFA_offset_extended_sf = 0x11,
  DW_CFA_val_expression = 0x16,
  DW_CFA_GNU_args_size = 0x2e,
  DW_CFA_advance_loc = 0x40,
  DW_CFA_offset = 0x80,
  DW_CFA_restore = 0xc0,
};

/// Works out the rule for one address from a function's entry (FDE) and the
/// common entry (CIE) that it refers to.
class Interpreter {
public:
  Interpreter(uintptr_t Pc, FrameRule &Rule, bool IsTrusted)
      : IsTrusted(IsTrusted), Pc(Pc), Rule(Rule) {}
  bool runFunctionEntry(uintptr_t Entry);

private:
  bool runCommonEntry(uintptr_t Entry);
  bool run(DwarfReader &In, uintptr_t End);
  bool execute(DwarfReader &In);
  void setCfaRegister(uint64_t Register);
  void setRule(uint64_t Register, RegisterRule How);

  bool IsTrusted;
  const uintptr_t Pc;
  FrameRule &Rule;
  uintptr_t Location = 0;
  int64_t DataAlignment = 0;
  uint8_t PointerEncoding = DW_EH_PE_absptr;
  bool HasAugmentationData = false;
  static constexpr unsigned MaxRemembered = 4;
  FrameRule Remembered[MaxRemembered];
  unsigned RememberedCount = 0;
};

} // namespace

void Interpreter::setCfaRegister(uint64_t Register) {
  Rule.CfaBase = DwarfRegister(min<uint64_t>(Register, NoRegister));
  if (Register == DwarfRbp && !Rule.FramePointerSetAt)
    Rule.FramePointerSetAt = Location;
}

void Interpreter::setRule(uint64_t Register, RegisterRule How) {
  if (Register == DwarfRbx)
    Rule.Rbx = How;
  else if (Register == DwarfRbp)
    Rule.Rbp = How;
  else if (Register == DwarfR14)
    Rule.R14 = How;
  else if (Register == DwarfReturnAddress)
    Rule.ReturnAddress = How;
}

bool Interpreter::execute(DwarfReader &In) {
  uint8_t Byte = In.read<uint8_t>();
  // Three instructions keep an operand in their low six bits.
  uint8_t Opcode = Byte & 0xc0 ? Byte & 0xc0 : Byte;
  uint64_t Operand = Byte & 0x3f;
  switch (Opcode) {
  case DW_CFA_nop:
    return true;
  case DW_CFA_advance_loc:
    Location += Operand;
    return true;
  case DW_CFA_advance_loc1:
    Location += In.read<uint8_t>();
    return true;
  case DW_CFA_advance_loc2:
    Location += In.read<uint16_t>();
    return true;
  case DW_CFA_advance_loc4:
    Location += In.read<uint32_t>();
    return true;
  case DW_CFA_offset_extended:
  case DW_CFA_offset_extended_sf:
    Operand = In.readLeb();
    [[fallthrough]];
  case DW_CFA_offset:
    setRule(Operand,
            {RegisterRule::AtOffset,
             DataAlignment *
                 int64_t(In.readLeb(Opcode == DW_CFA_offset_extended_sf))});
    return true;
  case DW_CFA_restore_extended:
  case DW_CFA_same_value:
    Operand = In.readLeb();
    [[fallthrough]];
  case DW_CFA_restore:
    setRule(Operand, {});
    return true;
  case DW_CFA_undefined:
    Operand = In.readLeb();
    Rule.IsOutermost |= Operand == DwarfReturnAddress;
    Rule.IsBoundary |= Operand == DwarfR11;
    return true;
  case DW_CFA_remember_state:
    if (RememberedCount == MaxRemembered)
      return false;
    Remembered[RememberedCount++] = Rule;
    return true;
  case DW_CFA_restore_state:
    if (!RememberedCount)
      return false;
    Rule = Remembered[--RememberedCount];
    return true;
  case DW_CFA_def_cfa:
    setCfaRegister(In.readLeb());
    [[fallthrough]];
  case DW_CFA_def_cfa_offset:
    Rule.CfaOffset = In.readLeb();
    return true;
  case DW_CFA_def_cfa_register:
    setCfaRegister(In.readLeb());
    return true;
  case DW_CFA_def_cfa_expression:
    Rule.CfaBase = NoRegister;
    Rule.CfaExpression = In.At;
    In.skipBlock();
    return true;
  case DW_CFA_expression:
  case DW_CFA_val_expression:
    Operand = In.readLeb();
    setRule(Operand, {Opcode == DW_CFA_expression ? RegisterRule::AtExpression
                                                  : RegisterRule::IsExpression,
                      intptr_t(In.At)});
    In.skipBlock();
    return true;
  case DW_CFA_register:
    Operand = In.readLeb();
    setRule(Operand, {RegisterRule::InRegister, intptr_t(In.readLeb())});
    return true;
  case DW_CFA_GNU_args_size:
    In.readLeb();
    return true;
  default:
    return false;
  }
}

bool Interpreter::run(DwarfReader &In, uintptr_t End) {
  while (In.Ok && In.At < End && Location <= Pc)
    if (!execute(In))
      return false;
  return In.Ok;
}

bool Interpreter::runCommonEntry(uintptr_t Entry) {
  DwarfReader In{Entry, IsTrusted};
  uintptr_t End = In.readRecordEnd();
  In.At += sizeof(uint32_t) + sizeof(uint8_t); // The identifier and version.
  DwarfReader Augmentation = In;
  while (In.read<char>())
    continue;
  if (In.readLeb() != 1) // The code alignment.
    return false;
  DataAlignment = In.readLeb(/*IsSigned=*/true);
  In.readLeb(); // The return address's column.

  HasAugmentationData = Augmentation.read<char>() == 'z';
  if (HasAugmentationData) {
    DwarfReader Data = In;
    In.skipBlock();
    Data.readLeb();
    while (char Letter = Augmentation.read<char>()) {
      if (Letter == 'R')
        PointerEncoding = Data.read<uint8_t>();
      else if (Letter == 'P')
        Data.readPointer(Data.read<uint8_t>());
      else if (Letter == 'L')
        Data.read<uint8_t>();
      else if (Letter == 'S')
        Rule.IsSignalFrame = true;
    }
    In.Ok &= Data.Ok;
  }
  return run(In, End);
}

bool Interpreter::runFunctionEntry(uintptr_t Entry) {
  DwarfReader In{Entry, IsTrusted};
  uintptr_t End = In.readRecordEnd();
  uintptr_t Field = In.At;
  if (!runCommonEntry(Field - In.read<uint32_t>()))
    return false;
  Location = Rule.FunctionStart = In.readPointer(PointerEncoding);
  Rule.FunctionEnd = Location + In.readPointer(PointerEncoding & 0x0f);
  if (HasAugmentationData)
    In.skipBlock();
  return Pc >= Rule.FunctionStart && Pc < Rule.FunctionEnd && run(In, End);
}

/// The entry of the last function that starts at or before \p Pc, or zero.
/// \p NextStart gets the start of the function after that, if there is one.
static uintptr_t findFunctionEntry(uintptr_t Index, uintptr_t Pc,
                                   uintptr_t *NextStart = nullptr) {
  struct {
    uint8_t Version, FrameEncoding, CountEncoding, TableEncoding;
  } Header;
  if (!peek(Index, Header) || Header.Version != 1 ||
      Header.TableEncoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return 0;
  DwarfReader In{Index + sizeof(Header)};
  In.readPointer(Header.FrameEncoding);

  uintptr_t Found = 0;
  for (size_t Low = 0, High = In.readPointer(Header.CountEncoding);
       Low < High;) {
    size_t Middle = Low + (High - Low) / 2;
    struct {
      int32_t Start, Entry;
    } Row;
    if (!peek(In.At + Middle * sizeof(Row), Row))
      return 0;
    if (Index + Row.Start <= Pc) {
      Found = Index + Row.Entry;
      Low = Middle + 1;
    } else {
      High = Middle;
      if (NextStart)
        *NextStart = Index + Row.Start;
    }
  }
  return Found;
}

bool findFrameRule(uintptr_t Pc, FrameRule &Rule) {
  Rule = {};
  Module Owner;
  if (!Owner.findCode(Pc))
    return false;
  uintptr_t Entry = findFunctionEntry(Owner.frameIndex(), Pc);
  return Entry &&
         Interpreter(Pc, Rule, /*IsTrusted=*/false).runFunctionEntry(Entry);
}

bool findUnwindGap(uintptr_t Address, uintptr_t &Start, uintptr_t &End) {
  Module Owner;
  if (!Owner.findCode(Address))
    return false;
  End = UINTPTR_MAX;
  uintptr_t Entry = findFunctionEntry(Owner.frameIndex(), Address, &End);
  FrameRule Before = {};
  if (Entry)
    Interpreter(Address, Before, /*IsTrusted=*/false).runFunctionEntry(Entry);
  Start = Before.FunctionEnd;
  return Entry ? Start && Start <= Address : End != UINTPTR_MAX;
}

bool readFrameRule(uintptr_t Entry, uintptr_t Pc, FrameRule &Rule) {
  Rule = {};
  return Interpreter(Pc, Rule, /*IsTrusted=*/true).runFunctionEntry(Entry);
}

} // namespace backstop
