//===- Decoder.cpp - Decode machine code ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM installs no header with x86's opcodes, so they are known by their names.
// Each is classified once, when it is first met.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

// Within this namespace, Instruction means the verifier's and not LLVM's.
namespace backstop::verify {

namespace {

/// The operands of a memory reference.
enum { Base, Scale, Index, Displacement, Segment, NumAddressOperands };

struct RegisterInfo {
  Register Whole = NoRegister;
  uint8_t Bytes = 0;
  SegmentBase Segment = SegmentBase::None;
  bool IsRIP = false, IsZero = false, IsFlags = false, IsMask = false;
};

/// What all instructions with one opcode have in common.
struct Shape {
  Instruction Common;
  /// The first operand of the memory reference.
  std::optional<unsigned> FirstOfAddress;
  /// Whether an explicit result of 32 bits is sure to be written.
  bool AlwaysWrites = true;
};

} // namespace

class Decoder::Tables {
public:
  Tables();
  bool disassemble(ArrayRef<uint8_t> Bytes, uint64_t At, MCInst &MI,
                   uint64_t &Size) const {
    return Disassembler->getInstruction(MI, Size, Bytes, At, nulls()) ==
           MCDisassembler::Success;
  }
  Instruction translate(const MCInst &MI, uint64_t At, uint64_t Size);
  std::string print(const MCInst &MI, uint64_t Next, bool AsIntel) const;

private:
  void describeRegisters();
  Shape classify(const MCInst &MI) const;
  void readAddress(const MCInst &MI, unsigned First, Instruction &I) const;

  std::unique_ptr<MCRegisterInfo> MRI;
  std::unique_ptr<MCAsmInfo> MAI;
  std::unique_ptr<MCSubtargetInfo> STI;
  std::unique_ptr<MCInstrInfo> MII;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Disassembler;
  std::unique_ptr<MCInstPrinter> ATT, Intel;
  std::vector<RegisterInfo> Registers;
  DenseMap<unsigned, Shape> Shapes;
};

Decoder::Tables::Tables() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  Triple Linux("x86_64-unknown-linux-gnu");
  std::string Problem;
  const Target *X86 = TargetRegistry::lookupTarget(Linux, Problem);
  if (!X86)
    reportFatalUsageError(Twine(Problem));
  MRI.reset(X86->createMCRegInfo(Linux));
  MAI.reset(X86->createMCAsmInfo(*MRI, Linux, MCTargetOptions()));
  STI.reset(X86->createMCSubtargetInfo(Linux, "", ""));
  MII.reset(X86->createMCInstrInfo());
  Context = std::make_unique<MCContext>(Linux, MAI.get(), MRI.get(), STI.get());
  Disassembler.reset(X86->createMCDisassembler(*STI, *Context));
  ATT.reset(X86->createMCInstPrinter(Linux, 0, *MAI, *MII, *MRI));
  Intel.reset(X86->createMCInstPrinter(Linux, 1, *MAI, *MII, *MRI));
  ATT->setPrintBranchImmAsAddress(true);
  describeRegisters();
}

void Decoder::Tables::describeRegisters() {
  static constexpr StringLiteral Names[] = {
      "RAX", "RCX", "RDX", "RBX", "RSP", "RBP", "RSI", "RDI",
      "R8",  "R9",  "R10", "R11", "R12", "R13", "R14", "R15"};
  Registers.resize(MRI->getNumRegs());
  for (unsigned Number = 1; Number != Registers.size(); ++Number) {
    StringRef Name = MRI->getName(Number);
    RegisterInfo &Info = Registers[Number];
    Info.IsRIP = Name == "RIP";
    Info.IsZero = Name == "RIZ";
    Info.IsFlags = Name == "EFLAGS";
    Info.IsMask = Name.size() == 2 && Name[0] == 'K';
    if (Name == "FS" || Name == "GS")
      Info.Segment = Name == "FS" ? SegmentBase::FS : SegmentBase::GS;
    const auto *Found = find(Names, Name);
    if (Found == std::end(Names))
      continue;
    Info.Bytes = 8;
    for (MCRegister Part : MRI->subregs_inclusive(Number)) {
      Registers[Part].Whole = Register(Found - Names);
      if (StringRef Low = MRI->getName(Part);
          Low.starts_with("E") || Low.ends_with("D"))
        Registers[Part].Bytes = 4;
    }
  }
}

std::string Decoder::Tables::print(const MCInst &MI, uint64_t Next,
                                   bool AsIntel) const {
  std::string Text;
  raw_string_ostream Out(Text);
  (AsIntel ? Intel : ATT)->printInst(&MI, Next, "", *STI, Out);
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  return join(Words, " ");
}

static bool startsWithAny(StringRef Name,
                          std::initializer_list<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

static Operand operandOfForm(char Letter) {
  return {Letter == 'r'   ? Operand::InRegister
          : Letter == 'm' ? Operand::InMemory
                          : Operand::Immediate};
}

/// Handles names such as ADD64ri8: the operation, its size, and a letter for
/// each operand.
static void classifyArithmetic(StringRef Name, Instruction &I) {
  static const Regex Pattern("^([A-Z]+)(8|16|32|64)(_32)?([arim])([rim1]?)"
                             "(8|16|32)?(_REV|_NOREX|_alt)?$");
  SmallVector<StringRef, 8> Parts;
  if (!Pattern.match(Name, &Parts))
    return;
  StringRef Verb = Parts[1];
  I.Op = StringSwitch<Operation>(Verb)
             .Case("MOV", Operation::Move)
             .Case("CMOV", Operation::MoveIf)
             .Case("XCHG", Operation::Exchange)
             .Case("MOVZX", Operation::ZeroExtend)
             .Case("MOVSX", Operation::SignExtend)
             .Case("LEA", Operation::LoadAddress)
             .Cases({"ADD", "INC"}, Operation::Add)
             .Cases({"SUB", "DEC"}, Operation::Subtract)
             .Case("AND", Operation::And)
             .Case("XOR", Operation::Xor)
             .Case("SHL", Operation::ShiftLeft)
             .Case("SHR", Operation::ShiftRight)
             .Case("RORX", Operation::RotateRight)
             .Cases({"BTS", "BTR"}, Operation::ChangeBit)
             .Case("POPCNT", Operation::CountBits)
             .Case("CMP", Operation::Compare)
             .Case("TEST", Operation::Test)
             .Default(Operation::Other);
  if (I.Op == Operation::Other)
    return;
  auto Bytes = [](StringRef Bits) {
    unsigned Number = 0;
    Bits.getAsInteger(10, Number);
    return Number / 8;
  };
  I.Width = Parts[3].empty() ? Bytes(Parts[2]) : 4;
  I.SourceWidth = Verb.ends_with("X") ? Bytes(Parts[6]) : I.Width;

  char First = Parts[4][0], Second = Parts[5].empty() ? '1' : Parts[5][0];
  I.To = operandOfForm(First);
  I.From = operandOfForm(I.Op == Operation::LoadAddress ? 'm' : Second);
  I.Immediate = 1;
  if (First == 'a' || First == 'i')
    I.To = {Operand::InRegister, RAX};
  // The source of rorx is a register, and the count comes third.
  if (I.Op == Operation::RotateRight)
    I.From = std::exchange(I.To, operandOfForm('r'));
}

static void classifyControl(StringRef Name, const MCInstrDesc &Desc,
                            bool HasAddress, Instruction &I) {
  auto Source = [&] {
    return operandOfForm(HasAddress ? 'm'
                         : Desc.getNumOperands() &&
                                 Desc.operands()[0].OperandType ==
                                     MCOI::OPERAND_REGISTER
                             ? 'r'
                             : 'i');
  };
  I.Op = StringSwitch<Operation>(Name)
             .StartsWith("NOOP", Operation::Nop)
             .Case("ENDBR64", Operation::EndBranch)
             .Case("INT3", Operation::Breakpoint)
             .Case("TRAP", Operation::Trap)
             .StartsWith("UD1", Operation::Trap)
             .Cases({"RET64", "RETI64"}, Operation::Return)
             .StartsWith("CALL64", Operation::Call)
             .StartsWith("JMP", Operation::Jump)
             .StartsWith("LOOP", Operation::Branch)
             .StartsWith("PUSH64", Operation::Push)
             .Case("PUSHF64", Operation::Push)
             .StartsWith("POP64", Operation::Pop)
             .Case("POPF64", Operation::Pop)
             .Case("LEAVE64", Operation::Leave)
             .Default(Operation::Other);
  if (I.Op == Operation::Other && Desc.isBranch())
    I.Op = Operation::Branch;
  // Far and narrow transfers have no place in a compiled function.
  if ((I.Op == Operation::Other && (Desc.isCall() || Desc.isReturn())) ||
      Name.starts_with("FAR"))
    I.Op = Operation::Invalid;
  if (I.Op == Operation::Other)
    return;
  I.Width = 8;
  if (I.Op == Operation::Pop && Desc.getNumOperands())
    I.To = Source();
  else if (I.Op == Operation::Push || I.Op == Operation::Call || I.isJump())
    I.From = Source();
}

/// \p Text is the instruction in Intel's syntax, which names the size.
static void classifyAccess(StringRef Name, const MCInstrDesc &Desc,
                           StringRef Text, Instruction &I) {
  if (startsWithAny(Name, {"LEA", "NOOP", "UD1", "PREFETCH", "CLDEMOTE",
                           "VGATHERPF", "VSCATTERPF", "INVLPG"}))
    return;
  // Some of LLVM's descriptions declare neither a load nor a store.
  I.Loads = (Desc.mayLoad() || !Desc.mayStore()) && !Name.starts_with("FXSAVE");
  I.Stores = Desc.mayStore() || !Desc.mayLoad();
  if (I.Op == Operation::Push || I.Op == Operation::Pop) {
    I.Loads = I.Op == Operation::Push;
    I.Stores = !I.Loads;
  }
  I.Kind = Access::Certain;
  if (Name.contains("MASKMOV") || Name.starts_with("CFCMOV"))
    I.Kind = Access::Masked;
  if (Name.contains("GATHER") || Name.contains("SCATTER"))
    I.Kind = Access::Lanes;
  if (Name.contains("TILELOAD") || Name.contains("TILESTORE"))
    I.Kind = Access::Irregular;
  // A bit number in a register moves the address.
  if (Name.starts_with("BT") && Name.ends_with("mr"))
    return;
  I.AccessSize =
      StringSwitch<uint8_t>(Text.split(" ptr").first.rsplit(' ').second)
          .Case("byte", 1)
          .Case("word", 2)
          .Case("dword", 4)
          .Case("qword", 8)
          .Case("tbyte", 10)
          .Case("xmmword", 16)
          .Case("ymmword", 32)
          .Case("zmmword", 64)
          .Default(0);
}

static void classifyImplicitAccess(StringRef Name, Instruction &I) {
  StringRef Verb = Name.size() == 5 ? Name.drop_back() : "";
  if (is_contained({"MOVS", "LODS", "CMPS"}, Verb))
    I.LoadsThrough |= setOf(RSI);
  if (is_contained({"CMPS", "SCAS"}, Verb))
    I.LoadsThrough |= setOf(RDI);
  if (is_contained({"MOVS", "STOS"}, Verb) || Name.contains("MASKMOV"))
    I.StoresThrough |= setOf(RDI);
  // A rep prefix is no part of the opcode.
  if (I.LoadsThrough || is_contained({"MOVS", "STOS"}, Verb))
    I.Writes |= setOf(RCX);
  if (Name == "XLAT")
    I.LoadsThrough |= setOf(RBX);
  I.IsSystemCall = is_contained({"SYSCALL", "SYSENTER", "INT"}, Name);
  if (I.IsSystemCall)
    I.Writes |= setOf(RAX) | setOf(RCX) | setOf(R11);
}

Shape Decoder::Tables::classify(const MCInst &MI) const {
  StringRef Name = MII->getName(MI.getOpcode());
  const MCInstrDesc &Desc = MII->get(MI.getOpcode());
  Shape S;
  Instruction &I = S.Common;

  auto IsMemory = [](const MCOperandInfo &Info) {
    return Info.OperandType == MCOI::OPERAND_MEMORY;
  };
  if (count_if(Desc.operands(), IsMemory) == NumAddressOperands)
    S.FirstOfAddress =
        find_if(Desc.operands(), IsMemory) - Desc.operands().begin();

  classifyControl(Name, Desc, S.FirstOfAddress.has_value(), I);
  if (I.Op == Operation::Other)
    classifyArithmetic(Name == "CDQE" ? "MOVSX64ar32" : Name, I);
  if (Name == "CDQE")
    I.From.Reg = RAX;
  if (I.Op == Operation::LoadAddress)
    S.FirstOfAddress = 1;
  if (S.FirstOfAddress)
    classifyAccess(Name, Desc, print(MI, 0, /*AsIntel=*/true), I);
  else
    classifyImplicitAccess(Name, I);

  for (MCPhysReg Reg : Desc.implicit_uses())
    I.Names |= setOf(Registers[Reg].Whole);
  for (MCPhysReg Reg : Desc.implicit_defs()) {
    I.Writes |= setOf(Registers[Reg].Whole);
    I.WritesFlags |= Registers[Reg].IsFlags;
  }
  if (Name.ends_with("32i32") || Name == "CWDE")
    I.Narrows = I.Writes;
  S.AlwaysWrites = !startsWithAny(Name, {"BS", "TZCNT", "LZCNT", "CMPXCHG"});
  return S;
}

void Decoder::Tables::readAddress(const MCInst &MI, unsigned First,
                                  Instruction &I) const {
  auto Part = [&](unsigned Which) -> const RegisterInfo & {
    return Registers[MI.getOperand(First + Which).getReg()];
  };
  auto IsOrdinary = [&](unsigned Which) {
    const RegisterInfo &Info = Part(Which);
    return !MI.getOperand(First + Which).getReg() || Info.Bytes == 8 ||
           Info.IsRIP || Info.IsZero;
  };
  Address &A = I.Memory;
  A.Base = Part(Base).Whole;
  A.Index = Part(Index).Whole;
  if (A.Index != NoRegister)
    A.Scale = MI.getOperand(First + Scale).getImm();
  A.Segment = Part(Segment).Segment;
  A.Offset = MI.getOperand(First + Displacement).getImm();
  A.IsInImage = Part(Base).IsRIP;
  if (A.IsInImage)
    A.Offset += I.end();
  if (I.Op != Operation::Nop)
    I.Names |= setOf(A.Base) | setOf(A.Index);

  if (IsOrdinary(Base) && (IsOrdinary(Index) || I.Kind == Access::Lanes))
    return;
  if (I.Kind != Access::None)
    I.Kind = Access::Irregular;
  else if (I.Op == Operation::LoadAddress)
    I.Op = Operation::Other;
}

Instruction Decoder::Tables::translate(const MCInst &MI, uint64_t At,
                                       uint64_t Size) {
  auto Known = Shapes.find(MI.getOpcode());
  if (Known == Shapes.end())
    Known = Shapes.try_emplace(MI.getOpcode(), classify(MI)).first;
  const Shape &S = Known->second;
  Instruction I = S.Common;
  I.At = At;
  I.Size = Size;

  unsigned NumResults = MII->get(MI.getOpcode()).getNumDefs();
  SmallVector<Register, 4> Named;
  SmallVector<int64_t, 2> Immediates;
  bool HasMask = false;
  for (unsigned N = 0; N < MI.getNumOperands(); ++N) {
    const MCOperand &MO = MI.getOperand(N);
    if (N == S.FirstOfAddress) {
      readAddress(MI, N, I);
      N += NumAddressOperands - 1;
    } else if (MO.isImm()) {
      Immediates.push_back(MO.getImm());
    } else if (MO.isReg()) {
      const RegisterInfo &Info = Registers[MO.getReg()];
      Named.push_back(Info.Whole);
      I.Names |= setOf(Info.Whole);
      HasMask |= Info.IsMask && N >= NumResults;
      if (N < NumResults)
        I.Writes |= setOf(Info.Whole);
      if (N < NumResults && Info.Bytes == 4 && S.AlwaysWrites)
        I.Narrows |= setOf(Info.Whole);
    }
  }
  I.Names |= I.Writes;
  if (HasMask && I.Kind == Access::Certain)
    I.Kind = Access::Masked;

  if (!Named.empty()) {
    if (I.To.Kind == Operand::InRegister && I.To.Reg == NoRegister)
      I.To.Reg = Named.front();
    if (I.From.Kind == Operand::InRegister)
      I.From.Reg = Named.back();
  }
  // The analyses cannot follow an unknown register, such as one of APX.
  if (is_contained(Named, NoRegister) && I.Op >= Operation::Move)
    I.Op = Operation::Other;
  if (Immediates.empty())
    return I;
  I.Immediate = I.Width == 4 ? int32_t(Immediates[0]) : Immediates[0];
  if (I.Op == Operation::MoveIf ||
      (I.Op == Operation::Branch && Immediates.size() == 2))
    I.When = Condition(Immediates.back());
  if (I.isDirect())
    I.Immediate = I.end() + I.Immediate;
  return I;
}

Decoder::Decoder() : X86(std::make_unique<Tables>()) {}
Decoder::~Decoder() = default;

Instruction Decoder::decode(ArrayRef<uint8_t> Bytes, uint64_t At) const {
  MCInst MI;
  uint64_t Size = 0;
  if (X86->disassemble(Bytes, At, MI, Size) && Size)
    return X86->translate(MI, At, Size);
  Instruction Invalid;
  Invalid.At = At;
  return Invalid;
}

std::string Decoder::print(ArrayRef<uint8_t> Bytes, uint64_t At) const {
  MCInst MI;
  uint64_t Size = 0;
  return X86->disassemble(Bytes, At, MI, Size)
             ? X86->print(MI, At + Size, /*AsIntel=*/false)
             : "(bad)";
}

} // namespace backstop::verify
