//===- Accesses.cpp - The memory that an instruction touches --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Accesses.h"
#include "Support/Environment.h"
#include "X86/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::x86;

namespace {
/// What an opcode accesses.
enum class Kind : uint8_t {
  Nothing,
  /// The memory operand, always.
  Operand,
  /// The memory operand, or only a part of it, or nothing.
  MaybeOperand,
  Gather,
  /// It copies from the memory operand to the address in the first operand.
  DirectStore,
  /// It copies from the address in rsi to the address in rdi.
  StringCopy,
  /// It stores to the address in rdi.
  StringStore,
  Unclassified,
};
} // namespace

std::optional<unsigned> x86::findAddress(const MCInstrDesc &Desc) {
  auto IsMemory = [](const MCOperandInfo &Info) {
    return Info.OperandType == MCOI::OPERAND_MEMORY;
  };
  if (count_if(Desc.operands(), IsMemory) != NumAddressOperands)
    return std::nullopt;
  return find_if(Desc.operands(), IsMemory) - Desc.operands().begin();
}

static Kind classify(const ISA &X86, const MCInstrDesc &Desc) {
  auto Is = [&](Family Which) { return X86.isIn(Which, Desc.getOpcode()); };
  if (findAddress(Desc)) {
    if (Is(Family::AddressOnly))
      return Kind::Nothing;
    if (Is(Family::GatherOrScatter))
      return Kind::Gather;
    if (Is(Family::DirectStore))
      return Kind::DirectStore;
    if (Is(Family::UnboundedAccess))
      return Kind::Unclassified;
    return Is(Family::PartialAccess) ? Kind::MaybeOperand : Kind::Operand;
  }
  if (Is(Family::StringCopy))
    return Kind::StringCopy;
  if (Is(Family::StringStore))
    return Kind::StringStore;
  if (Is(Family::AbsoluteMove))
    return Kind::Nothing;
  bool NamesMemory = any_of(Desc.operands(), [](const MCOperandInfo &Info) {
    return Info.OperandType == MCOI::OPERAND_MEMORY;
  });
  if (NamesMemory)
    return Kind::Unclassified;
  return (!Desc.mayLoad() && !Desc.mayStore()) || Is(Family::NoDataAccess)
             ? Kind::Nothing
             : Kind::Unclassified;
}

static Lanes findLanes(const ISA &X86, const MachineInstr &MI,
                       const Address &Where) {
  assert(X86.bytesOf(Where.Index) > WordSize &&
         "the index of a gather or a scatter is a vector register");
  Lanes Result;
  Result.IndexBytes =
      X86.isIn(Family::WideIndices, MI) ? sizeof(int64_t) : sizeof(int32_t);
  Result.ElementBytes =
      X86.isIn(Family::WideElements, MI) ? sizeof(int64_t) : sizeof(int32_t);
  // Of the two results, the second is the mask, which is cleared. A scatter
  // has only that one, and its data comes last.
  Result.Mask = MI.getOperand(MI.getNumExplicitDefs() - 1).getReg();
  MCRegister Data =
      MI.getOperand(MI.mayStore() ? MI.getNumExplicitOperands() - 1 : 0)
          .getReg();
  Result.Count = std::min(X86.bytesOf(Where.Index) / Result.IndexBytes,
                          X86.bytesOf(Data) / Result.ElementBytes);
  return Result;
}

/// Adds what the string instruction \p Word, if it is one, does.
static void addStringAccesses(const ISA &X86, const MachineInstr &MI,
                              StringRef Word, Accesses &Result) {
  if (Word.size() != 4 &&
      (Word.size() != 5 || !StringRef("bwldq").contains(Word[4])))
    return;
  Word = Word.take_front(4);
  const TargetRegisterInfo *TRI = MI.getMF()->getSubtarget().getRegisterInfo();
  // A register that is no input is set by the assembly itself.
  auto Add = [&](MCRegister Reg, bool Writes) {
    if (MI.readsRegister(Reg, TRI))
      Result.push_back({{Reg}, !Writes, Writes});
  };
  if (is_contained({"movs", "lods", "cmps"}, Word))
    Add(X86.RSI, /*Writes=*/false);
  if (is_contained({"cmps", "scas"}, Word))
    Add(X86.RDI, /*Writes=*/false);
  if (is_contained({"movs", "stos"}, Word))
    Add(X86.RDI, /*Writes=*/true);
}

/// The access through the operand number \p Number of the assembly \p MI, if it
/// has one. \p First is the index of that operand's flags.
static std::optional<Access> accessThrough(const ISA &X86,
                                           const MachineInstr &MI,
                                           StringRef Text, unsigned Number,
                                           unsigned First) {
  InlineAsm::Flag Group(MI.getOperand(First++).getImm());
  // A kernel writes its per-processor accesses and its checksums by hand.
  bool ReadsText = isInKernel(MI.getMF()->getFunction());
  Access Result;
  if (Group.isMemKind()) {
    if (Group.getNumOperandRegisters() != NumAddressOperands ||
        Group.getMemoryConstraintID() == InlineAsm::ConstraintCode::p ||
        assemblyOnlyPrefetches(Text, Number))
      return std::nullopt;
    // Inputs and outputs look alike here.
    Result = {Address::of(MI, First), MI.mayLoad(), MI.mayStore()};
  } else {
    if (!ReadsText || Group.getNumOperandRegisters() != 1 ||
        !MI.getOperand(First).isReg() || !assemblyDereferences(Text, Number))
      return std::nullopt;
    // A register that is no input is set by the assembly itself.
    MCRegister Base = X86.wholeOf(MI.getOperand(First).getReg());
    if (!Base ||
        !MI.readsRegister(Base, MI.getMF()->getSubtarget().getRegisterInfo()))
      return std::nullopt;
    Result = {{Base}, /*Reads=*/true};
  }
  if (ReadsText && assemblyAddsGSBase(Text, Number))
    Result.Where.Segment = X86.GS;
  // Linux declares a device's register as an input, and then writes to it.
  Result.Writes |= ReadsText && assemblyTargets(Text, Number);
  return Result;
}

static Accesses findInAssembly(const ISA &X86, const MachineInstr &MI) {
  Accesses Result;
  std::string Text = StringRef(MI.getOperand(0).getSymbolName()).lower();
  for (unsigned I = InlineAsm::MIOp_FirstOperand, Number = 0;
       I < MI.getNumOperands() && MI.getOperand(I).isImm(); ++Number) {
    if (std::optional<Access> Found = accessThrough(X86, MI, Text, Number, I))
      Result.push_back(*Found);
    I +=
        1 + InlineAsm::Flag(MI.getOperand(I).getImm()).getNumOperandRegisters();
  }
  SmallVector<StringRef> Words;
  // A dollar sign starts a suffix that depends on the dialect.
  SplitString(Text, Words, " \t\n;:$(|");
  for (StringRef Word : Words)
    addStringAccesses(X86, MI, Word, Result);
  return Result;
}

/// Whether \p A is computed in 64 bits from general registers.
static bool isOrdinary(const ISA &X86, const Access &A) {
  if (A.Vector.Count && A.Where.Segment)
    return false;
  return (!A.Where.Base || X86.bytesOf(A.Where.Base) == WordSize) &&
         (!A.Where.Index || A.Vector.Count ||
          X86.bytesOf(A.Where.Index) == WordSize);
}

std::optional<Accesses> x86::findAccesses(const ISA &X86,
                                          const MachineInstr &MI) {
  if (MI.isInlineAsm())
    return findInAssembly(X86, MI);
  // XRay wraps a tail call in a pseudo, whose first operand is the real opcode.
  bool IsWrapped = MI.getOpcode() == TargetOpcode::PATCHABLE_TAIL_CALL;
  unsigned Opcode = IsWrapped ? MI.getOperand(0).getImm() : MI.getOpcode();
  // The hot-patching pseudo stands before the first instruction.
  if (Opcode == TargetOpcode::PATCHABLE_OP && MI.getNumOperands() == 1)
    return Accesses();

  const MCInstrDesc &Desc =
      MI.getMF()->getSubtarget().getInstrInfo()->get(Opcode);
  Kind What = classify(X86, Desc);
  Access Destination = {{X86.RDI}, /*Reads=*/false, /*Writes=*/true};
  if (What == Kind::Nothing)
    return Accesses();
  if (What == Kind::StringCopy)
    return Accesses{{{X86.RSI}, /*Reads=*/true}, Destination};
  if (What == Kind::StringStore)
    return Accesses{Destination};

  std::optional<unsigned> First = findAddress(Desc);
  if (What == Kind::Unclassified || !First)
    return std::nullopt;

  Access Result = {Address::of(MI, *First + IsWrapped)};
  if (What == Kind::DirectStore) {
    Result.Reads = true;
    Destination.Where.Base = MI.getOperand(0).getReg();
    return Accesses{Result, Destination};
  }
  Result.Reads = Desc.mayLoad() || !Desc.mayStore();
  Result.Writes = Desc.mayStore() || !Desc.mayLoad();
  Result.IsCertain = What == Kind::Operand &&
                     none_of(MI.explicit_uses(), [&](const MachineOperand &MO) {
                       return MO.isReg() && X86.isMask(MO.getReg());
                     });
  if (What == Kind::Gather)
    Result.Vector = findLanes(X86, MI, Result.Where);
  if (!isOrdinary(X86, Result))
    return std::nullopt;
  return Accesses{Result};
}
