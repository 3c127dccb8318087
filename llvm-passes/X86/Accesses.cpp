//===- Accesses.cpp - The memory that an instruction touches --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Accesses.h"
#include "X86/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::x86;

enum class AccessFinder::Kind : uint8_t {
  Nothing,
  /// The memory operand, always.
  Operand,
  /// The memory operand, or only a part of it, or nothing.
  MaybeOperand,
  Gather,
  /// From the memory operand to the address in the first operand.
  DirectStore,
  /// From rsi to rdi.
  StringCopy,
  /// To rdi.
  StringStore,
  Unclassified,
};
using Kind = AccessFinder::Kind;

std::optional<unsigned> x86::findAddress(const MCInstrDesc &Desc) {
  auto IsMemory = [](const MCOperandInfo &Info) {
    return Info.OperandType == MCOI::OPERAND_MEMORY;
  };
  if (count_if(Desc.operands(), IsMemory) != NumAddressOperands)
    return std::nullopt;
  return find_if(Desc.operands(), IsMemory) - Desc.operands().begin();
}

static bool startsWithAny(StringRef Name,
                          std::initializer_list<StringRef> Prefixes) {
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

static Kind kindWithOperand(StringRef Name) {
  // These only compute the address, or yield none of its contents.
  if (startsWithAny(Name, {"LEA", "NOOP", "PREFETCH", "CLDEMOTE", "TLS_",
                           "VGATHERPF", "VSCATTERPF"}))
    return Kind::Nothing;
  if (Name.contains("GATHER") || Name.contains("SCATTER"))
    return Kind::Gather;
  if (startsWithAny(Name, {"ENQCMD", "MOVDIR64B"}))
    return Kind::DirectStore;
  // A tile's rows lie a stride apart, and a bit number in a register is added
  // to the address.
  if (Name.contains("TILELOAD") || Name.contains("TILESTORE") ||
      (Name.starts_with("BT") && Name.ends_with("mr")))
    return Kind::Unclassified;
  // The compiler's own atomic bit tests reduce the bit number first.
  if (Name.contains("MASKMOV") || startsWithAny(Name, {"CFCMOV", "LOCK_BT"}))
    return Kind::MaybeOperand;
  return Kind::Operand;
}

/// Whether an instruction that declares a load or a store, but has no memory
/// operand, stays on the stack or touches no memory that the program can name.
static bool isHarmlessWithoutOperand(StringRef Name) {
  return Name.ends_with("FENCE") || Name.ends_with("LDTRK") ||
         Name.ends_with("SBASE") || Name.ends_with("SBASE64") ||
         startsWithAny(Name, {"PUSH",
                              "POP",
                              "LEAVE",
                              "TRAP",
                              "INT",
                              "UD1",
                              "PAUSE",
                              "FEMMS",
                              "MMX_EMMS",
                              "SERIALIZE",
                              "XABORT",
                              "XEND",
                              "XSETBV",
                              "MWAIT",
                              "UMONITOR",
                              "RDPID",
                              "RDSSP",
                              "INCSSP",
                              "SAVEPREVSSP",
                              "SETSSBSY",
                              "CLUI",
                              "STUI",
                              "SENDUIPI",
                              "PTWRITE",
                              "WBINVD",
                              "WBNOINVD",
                              "URDMSR",
                              "UWRMSR",
                              "LOADIWKEY",
                              "TILERELEASE",
                              "FENTRY_CALL",
                              "STACKMAP",
                              "PATCHABLE_EVENT",
                              "PATCHABLE_TYPED_EVENT"});
}

static Kind classify(StringRef Name, const MCInstrDesc &Desc) {
  if (findAddress(Desc))
    return kindWithOperand(Name);
  if (Name.starts_with("REP_MOVS") && Name.ends_with("_64"))
    return Kind::StringCopy;
  if ((Name.starts_with("REP_STOS") && Name.ends_with("_64")) ||
      (Name.contains("MASKMOV") && Name.ends_with("64")))
    return Kind::StringStore;
  // The address is a constant in the instruction.
  if (Name.starts_with("MOV") &&
      (Name.ends_with("ao64") || Name.ends_with("o64a")))
    return Kind::Nothing;
  bool NamesMemory = any_of(Desc.operands(), [](const MCOperandInfo &Info) {
    return Info.OperandType == MCOI::OPERAND_MEMORY;
  });
  if (NamesMemory)
    return Kind::Unclassified;
  return (!Desc.mayLoad() && !Desc.mayStore()) || isHarmlessWithoutOperand(Name)
             ? Kind::Nothing
             : Kind::Unclassified;
}

static const TargetInstrInfo &instrInfoOf(const MachineInstr &MI) {
  return *MI.getMF()->getSubtarget().getInstrInfo();
}

Kind AccessFinder::kindOf(const MachineInstr &MI, unsigned Opcode) {
  const TargetInstrInfo &TII = instrInfoOf(MI);
  Kinds.resize(TII.getNumOpcodes());
  std::optional<Kind> &Known = Kinds[Opcode];
  if (!Known)
    Known = classify(TII.getName(Opcode), TII.get(Opcode));
  return *Known;
}

/// Gathers and scatters are named VPGATHERDQ, VSCATTERQPS and so on: after the
/// verb come the index's type and the element's.
static Lanes findLanes(const ISA &X86, const MachineInstr &MI,
                       const Address &Where) {
  StringRef Name = instrInfoOf(MI).getName(MI.getOpcode());
  StringRef Types = Name.split("ER").second;
  Lanes Result;
  Result.IndexBytes = Types.front() == 'Q' ? 8 : 4;
  Result.ElementBytes = startsWithAny(Types.drop_front(), {"Q", "PD"}) ? 8 : 4;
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

Accesses AccessFinder::findInAssembly(const MachineInstr &MI) const {
  Accesses Result;
  std::string Text = StringRef(MI.getOperand(0).getSymbolName()).lower();
  for (unsigned I = InlineAsm::MIOp_FirstOperand, Number = 0;
       I < MI.getNumOperands() && MI.getOperand(I).isImm(); ++Number) {
    InlineAsm::Flag Group(MI.getOperand(I++).getImm());
    // Inputs and outputs look alike here.
    if (Group.isMemKind() &&
        Group.getNumOperandRegisters() == NumAddressOperands &&
        Group.getMemoryConstraintID() != InlineAsm::ConstraintCode::p &&
        !assemblyOnlyPrefetches(Text, Number))
      Result.push_back({Address::of(MI, I), MI.mayLoad(), MI.mayStore()});
    I += Group.getNumOperandRegisters();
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
  return (!A.Where.Base || X86.bytesOf(A.Where.Base) == 8) &&
         (!A.Where.Index || A.Vector.Count || X86.bytesOf(A.Where.Index) == 8);
}

std::optional<Accesses> AccessFinder::find(const MachineInstr &MI) {
  if (MI.isInlineAsm())
    return findInAssembly(MI);
  // XRay wraps a tail call in a pseudo, whose first operand is the real opcode.
  bool IsWrapped = MI.getOpcode() == TargetOpcode::PATCHABLE_TAIL_CALL;
  unsigned Opcode = IsWrapped ? MI.getOperand(0).getImm() : MI.getOpcode();
  // The hot-patching pseudo stands before the first instruction.
  if (Opcode == TargetOpcode::PATCHABLE_OP && MI.getNumOperands() == 1)
    return Accesses();

  Kind What = kindOf(MI, Opcode);
  Access Destination = {{X86.RDI}, /*Reads=*/false, /*Writes=*/true};
  if (What == Kind::Nothing)
    return Accesses();
  if (What == Kind::StringCopy)
    return Accesses{{{X86.RSI}, /*Reads=*/true}, Destination};
  if (What == Kind::StringStore)
    return Accesses{Destination};
  const MCInstrDesc &Desc = instrInfoOf(MI).get(Opcode);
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
