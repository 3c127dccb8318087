//===- Program.cpp - The functions of a binary ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Program.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

/// The split stack gives a callee to its routines in r11, and one with a rare
/// convention to a bridge.
static bool handsOverCallee(const Function &F, const Instruction &Load,
                            const Function *Target) {
  std::optional<Claim> Said =
      Target ? Target->claim(Mechanism::SplitStack) : std::nullopt;
  return F.applied(Mechanism::SplitStack) &&
         (Load.To.Reg == R11 ||
          (Said && Said->is(splitstack::Outcome::Convention)));
}

/// Notes what \p F refers to.
void Program::survey(const Function &F) {
  for (const Instruction &I : decode(F.Code)) {
    if (I.Memory.IsInImage || !File.IsPositionIndependent)
      if (File.image().contains(I.Memory.Offset))
        References.push_back(I.Memory.Offset);
    if (!File.IsPositionIndependent && I.Op == Operation::Move &&
        File.image().contains(I.Immediate))
      References.push_back(I.Immediate);

    RoutineKind Called = RoutineKind::None;
    bool Leaves = !I.isDirect() || !F.Code.contains(I.Immediate);
    if (F.isRecorded() && Leaves)
      Called = routineOf(I).Kind;
    if (!Split && (Called == RoutineKind::Enter ||
                   Called == RoutineKind::CheckReturnStacks))
      Split = findSplitVariables(File, X86, I.Immediate);
    if (!ThreadOffset && Called == RoutineKind::EnterThread)
      ThreadOffset = findThreadOffset(File, X86, I.Immediate);
    // Only its own file can name a hidden function.
    if (F.isRecorded() && I.Op == Operation::LoadAddress &&
        I.Memory.IsInImage && !F.Code.contains(I.Memory.Offset) &&
        !handsOverCallee(F, I, functionAt(I.Memory.Offset)))
      Exposed.push_back(I.Memory.Offset);
  }
}

void Program::findStoredPointers() {
  for (const auto &[At, Word] : File.Relocations) {
    // The driver refuses patchable entries where pointers are to be hidden.
    const Section *Home = File.sectionAt(At);
    if (Word.Target && File.code().contains(*Word.Target) &&
        !(Home && Home->Name == "__patchable_function_entries")) {
      StoredPointers.push_back(*Word.Target);
      Exposed.push_back(*Word.Target);
    }
  }
  if (File.IsPositionIndependent)
    return;
  // Nothing marks a pointer here, so this may take a number for one.
  Range Code = File.code();
  for (const Section &S : File.Sections) {
    if (!S.Name.starts_with(".rodata") && !S.Name.starts_with(".data"))
      continue;
    ArrayRef<uint8_t> Bytes =
        File.bytesAt(S.Memory.Begin).take_front(S.Memory.size());
    for (size_t N = -S.Memory.Begin % 8; N + 8 <= Bytes.size(); N += 8)
      if (uint64_t Word = support::endian::read64le(&Bytes[N]);
          Code.contains(Word))
        StoredPointers.push_back(Word);
  }
}

Program::Program(const Binary &File, const Decoder &X86)
    : File(File), X86(X86) {
  findFunctions();
  if (File.Records.empty())
    return;
  for (const Function &F : Functions)
    survey(F);
  findStoredPointers();
  // The runtime's bounds of a section point to whatever comes first in it.
  erase_if(Exposed, [&](uint64_t Address) {
    const Section *Home = File.sectionAt(Address);
    return !Home || Home->Memory.Begin == Address;
  });
  for (const Symbol &S : File.Symbols)
    if (S.IsExported)
      Exposed.push_back(S.Code.Begin);
  for (std::vector<uint64_t> *Set : {&References, &StoredPointers, &Exposed}) {
    sort(*Set);
    Set->erase(unique(*Set), Set->end());
  }
}

const Function *Program::functionAt(uint64_t Address) const {
  auto After = partition_point(
      Functions, [&](const Function &F) { return F.Code.Begin <= Address; });
  return After != Functions.begin() && After[-1].Code.contains(Address)
             ? &After[-1]
             : nullptr;
}

Instruction Program::decodeAt(uint64_t Address) const {
  return X86.decode(File.bytesAt(Address), Address);
}

std::vector<Instruction> Program::decode(Range Code) const {
  std::vector<Instruction> All;
  ArrayRef<uint8_t> Bytes = File.bytesAt(Code.Begin).take_front(Code.size());
  for (size_t N = 0; N < Bytes.size(); N += All.back().Size)
    All.push_back(X86.decode(Bytes.drop_front(N), Code.Begin + N));
  return All;
}

uint64_t Program::paddingAt(uint64_t Address) const {
  ArrayRef<uint8_t> Bytes = File.bytesAt(Address);
  if (!Bytes.empty() && !Bytes[0])
    return 1;
  Instruction I = decodeAt(Address);
  return I.isPadding() ? I.Size : 0;
}

Routine Program::routineAt(uint64_t Address) const {
  if (File.IsKernel)
    return findKernelRoutine(File, Address);
  auto [Known, IsNew] = Routines.try_emplace(Address);
  if (IsNew)
    if (const Function *F = functionAt(Address); F && !F->isRecorded())
      Known->second = recogniseRoutine(File, X86, Address);
  return Known->second;
}

Routine Program::routineOf(const Instruction &I) const {
  return I.isDirect() ? routineAt(I.Immediate) : Routine();
}

Callee Program::importAt(uint64_t Slot) const {
  if (!File.isInOffsetTable(Slot))
    return {};
  auto Found = File.Relocations.find(Slot);
  if (Found == File.Relocations.end())
    return {File.wordAt(Slot), {}};
  return {Found->second.Target, Found->second.Symbol};
}

/// Looks through an entry of the procedure linkage table.
Callee Program::resolve(uint64_t Address) const {
  if (auto Import = File.Imports.find(Address); Import != File.Imports.end())
    return {std::nullopt, Import->second};
  const Section *Home = File.sectionAt(Address);
  if (!Home || !Home->Name.contains("plt"))
    return {Address, {}};
  Instruction I = decodeAt(Address);
  if (I.Op == Operation::EndBranch)
    I = decodeAt(I.end());
  return I.Op == Operation::Jump && I.Memory.IsInImage
             ? importAt(I.Memory.Offset)
             : Callee();
}

/// The instruction that gives \p R its value before \p Code[N], if that is
/// near.
static std::optional<size_t> findWriter(ArrayRef<Instruction> Code, size_t N,
                                        Register R) {
  constexpr size_t Nearby = 4;
  for (size_t At : reverse(seq(N - std::min(N, Nearby), N))) {
    if (Code[At].isJump() || Code[At].Op == Operation::Call)
      break;
    if (Code[At].Writes & setOf(R))
      return At;
  }
  return std::nullopt;
}

Callee Program::calleeOf(ArrayRef<Instruction> Code, size_t N) const {
  const Instruction &I = Code[N];
  if (I.Memory.IsInImage)
    return importAt(I.Memory.Offset);
  if (I.isDirect() && !routineOf(I).passesOn())
    return resolve(I.Immediate);
  Register Target = I.isDirect() ? R11 : I.From.Reg;
  std::optional<size_t> Writer = findWriter(Code, N, Target);
  // The shadow stack's call-site option may skip the callee's first load.
  if (!I.isDirect())
    Writer = Writer && Code[*Writer].Op == Operation::MoveIf
                 ? findWriter(Code, *Writer, Target)
                 : std::nullopt;
  if (!Writer)
    return {};
  const Instruction &Load = Code[*Writer];
  if (Load.Op == Operation::Move && Load.From.Kind == Operand::Immediate)
    return resolve(Load.Immediate);
  if (!Load.Memory.IsInImage)
    return {};
  if (Load.Op == Operation::LoadAddress)
    return resolve(Load.Memory.Offset);
  return Load.Op == Operation::Move ? importAt(Load.Memory.Offset) : Callee();
}

StringRef Program::nameOf(Callee Target) const {
  const Function *F = Target.Address ? functionAt(*Target.Address) : nullptr;
  return F && Target.Import.empty() ? F->Name : Target.Import;
}

std::optional<uint64_t> Program::fixedAddressIn(const Instruction &I) const {
  if (I.From.Kind == Operand::Immediate && !File.IsPositionIndependent)
    return I.Immediate;
  if (I.From.Kind == Operand::InMemory && I.Memory.IsInImage &&
      File.isInOffsetTable(I.Memory.Offset))
    return File.wordAt(I.Memory.Offset);
  return std::nullopt;
}

uint64_t Program::nextReference(uint64_t Address) const {
  auto Next = upper_bound(References, Address);
  return Next == References.end() ? UINT64_MAX : *Next;
}

ArrayRef<uint64_t> Program::storedPointersInto(Range Code) const {
  auto Begin = lower_bound(StoredPointers, Code.Begin);
  return ArrayRef(StoredPointers)
      .slice(Begin - StoredPointers.begin(),
             lower_bound(StoredPointers, Code.End) - Begin);
}

bool Program::isExposed(uint64_t Address) const {
  return binary_search(Exposed, Address);
}
