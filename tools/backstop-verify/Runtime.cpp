//===- Runtime.cpp - Recognise the runtime's routines ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"
#include "Pattern.h"
#include "abi/Kernel.h"
#include "abi/Mirror.h"
#include "abi/SplitStack.h"
#include "abi/StubFrame.h"
#include "abi/Symbols.h"
#include "abi/TraditionalStack.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

namespace {

/// The first instructions of a routine. Released binaries hold these, so add a
/// signature when a routine changes, and keep the old one.
struct Signature {
  RoutineKind Kind;
  std::vector<Pattern> Code;
};

/// The instructions at an address, without endbr64, decoded on demand.
class Listing {
public:
  Listing(const Binary &File, const Decoder &X86, uint64_t Address)
      : File(File), X86(X86), Next(Address) {}

  const Instruction &at(size_t N);
  bool startsWith(ArrayRef<Pattern> Wanted);

private:
  const Binary &File;
  const Decoder &X86;
  uint64_t Next;
  SmallVector<Instruction, 0> Code;
};

} // namespace

const Instruction &Listing::at(size_t N) {
  while (Code.size() <= N) {
    Instruction I = X86.decode(File.bytesAt(Next), Next);
    if (I.Op != Operation::EndBranch)
      Code.push_back(I);
    Next = I.end();
  }
  return Code[N];
}

bool Listing::startsWith(ArrayRef<Pattern> Wanted) {
  for (auto [N, Each] : enumerate(Wanted))
    if (!Each.matches(File, at(N)))
      return false;
  return true;
}

static Pattern mov(OperandPattern From, OperandPattern To) {
  return Pattern::of(Operation::Move, From, To);
}

static Pattern lea(OperandPattern From, Register To) {
  return Pattern::of(Operation::LoadAddress, From, To);
}

static Pattern add(OperandPattern From, Register To) {
  return Pattern::of(Operation::Add, From, To);
}

static Pattern cmp(OperandPattern From, Register To) {
  return Pattern::of(Operation::Compare, From, To);
}

static Pattern push(OperandPattern From) {
  return Pattern::of(Operation::Push, From);
}

static Pattern jmp(OperandPattern Target) {
  return Pattern::of(Operation::Jump, Target);
}

static std::vector<Signature> makeSignatures() {
  const Pattern Any, Ret = Pattern::of(Operation::Return);
  const Pattern Jb = Pattern::branch(Condition::Below);
  const Pattern Jae = Pattern::branch(Condition::AboveOrEqual);
  const Pattern Je = Pattern::branch(Condition::Equal);
  const Pattern Cld = Pattern::encoded("\xfc");
  const Pattern Lahf = Pattern::encoded("\x9f");
  const Pattern SetoAL = Pattern::encoded("\x0f\x90\xc0");
  const Pattern ReadGSBase = Pattern::encoded("\xf3\x48\x0f\xae\xc8");
  const Pattern SkipRedZone = lea(mem(-BACKSTOP_STUB_RED_ZONE, RSP), RSP);
  const Pattern SpillRAX = mov(RAX, mem(BACKSTOP_SPILLED_RAX, RSP));
  const Pattern SpillRDX = mov(RDX, mem(BACKSTOP_SPILLED_RDX, RSP));
  const Pattern ClearR11 = {Operation::Xor, 4, R11, R11};
  const Pattern TestReady = {Operation::Compare, 1, imm(0), global()};
  // The split stack's routines spill to the data stack.
  const Pattern SaveRAX = mov(RAX, mem(-16, R14));
  const Pattern RestoreRAX = mov(mem(-16, R14), RAX);
  auto Halve = [](Register R) {
    return Pattern::of(Operation::ShiftRight, imm(BACKSTOP_SLOT_SHIFT), R);
  };

  using Kind = RoutineKind;
  return {
      {Kind::Abort, {SkipRedZone, push(anyRegister()), jmp({})}},
      {Kind::EnterEarly,
       {SkipRedZone, push(mem(BACKSTOP_STUB_RED_ZONE, RSP)), push(RBP),
        mov(RSP, RBP)}},
      {Kind::EnterThread,
       {SkipRedZone, push(RAX), mov({}, RAX),
        Pattern::testByte(imm(1), mem(0, RAX, SegmentBase::FS))}},
      {Kind::EnterThread,
       {SkipRedZone, push(RAX), mov(global(), RAX),
        mov(mem(0, RAX, SegmentBase::FS), RAX)}},
      {Kind::Push, {mov(mem(8, RSP), R10), lea(mem(8, RSP), R11), SpillRAX}},
      {Kind::PushAt,
       {SpillRAX, SpillRDX, Any, Any, Any, Jae,
        cmp(mem(BACKSTOP_THREAD_FLOOR, RAX, SegmentBase::FS), R11)}},
      {Kind::Resync,
       {SpillRAX, SpillRDX, Any, Any, Any, Jae,
        cmp(mem(BACKSTOP_ENTRY_POSITION, RDX), RSP)}},
      {Kind::Pop, {lea(mem(8, RSP), R10), ClearR11, SpillRAX}},
      {Kind::PopAt, {lea(mem(0, R11), R10), ClearR11, SpillRAX}},
      {Kind::CheckCode,
       {push(RAX), lea(global(), RAX), cmp(RAX, R10), Jae,
        Pattern::of(Operation::Pop, {}, RAX), Ret}},
      {Kind::CheckReturnStacks,
       {cmp(global(), R10), Jb, cmp(global(), R10), Jb, Ret}},
      {Kind::AddGSBase,
       {push(RAX), Pattern::testByte(imm(2), global()), Je, ReadGSBase}},
      {Kind::Tripwire,
       {mov(mem(0, RSP), RDI), Pattern::of(Operation::And, imm(-16), RSP),
        Cld}},
      {Kind::MoveAnchor, {SaveRAX, mov(R10, mem(-24, R14)), Lahf, SetoAL}},
      {Kind::Enter,
       {TestReady, Je, mov(RAX, mem(-8, RSP)), mov(mem(0, RSP), RAX)}},
      {Kind::CallAny, {cmp({}, R11), Jb, mov(R14, R10), Halve(R10)}},
      {Kind::CallAny, {cmp({}, R11), Jb, SaveRAX, mov(R14, RAX)}},
      {Kind::CallAny, {cmp({}, R11), Jb, cmp({}, R11), Je}},
      // The shortcuts for libc's functions.
      {Kind::CallAny, {lea(global(), R10), cmp(R10, R11), Jb}},
      // Only Backstop 0.1.0 has the last three.
      {Kind::CallAny,
       {mov(R14, R10), Halve(R10), add(global(), R10), cmp(R10, RSP)}},
      {Kind::CallSplitEntry,
       {SaveRAX, mov(R14, RAX), Halve(RAX), Any, Any, cmp(RAX, RSP), Jae,
        RestoreRAX, jmp(R11)}},
      {Kind::CallAny,
       {SaveRAX, mov(R14, RAX), Halve(RAX), Any, Any, cmp(RAX, RSP), Jae,
        RestoreRAX, jmp(imm())}},
  };
}

/// The entries for a mismatch differ only in where \p Jump leads.
static RoutineKind responseBehind(const Binary &File, const Decoder &X86,
                                  const Instruction &Jump) {
  std::optional<uint64_t> Target = Jump.Immediate;
  if (!Jump.isDirect()) {
    auto Slot = File.Relocations.find(Jump.Memory.Offset);
    StringRef Name = Slot == File.Relocations.end() ? "" : Slot->second.Symbol;
    if (Name == symbols::ShadowStackMismatchAbort)
      return RoutineKind::Abort;
    if (Name == symbols::ShadowStackMismatchRecover)
      return RoutineKind::Recover;
    Target = File.wordAt(Jump.Memory.Offset);
  }
  // The stub there saves the registers, and passes on whether to recover.
  std::vector<Pattern> Wanted = {push(RBP), mov(RSP, RBP)};
  Wanted.insert(Wanted.end(), BACKSTOP_STUB_SAVED_REGISTERS,
                push(anyRegister()));
  Wanted.insert(Wanted.end(), {Pattern::of(Operation::And, imm(-16), RSP),
                               lea(mem(-BACKSTOP_STUB_SAVED_SIZE, RBP), RDI),
                               {Operation::Move, 4, imm(), RSI}});
  Listing Stub(File, X86, Target.value_or(0));
  if (!Stub.startsWith(Wanted))
    return RoutineKind::None;
  return Stub.at(Wanted.size() - 1).Immediate ? RoutineKind::Recover
                                              : RoutineKind::Abort;
}

Routine backstop::verify::recogniseRoutine(const Binary &File,
                                           const Decoder &X86,
                                           uint64_t Address) {
  static const std::vector<Signature> Signatures = makeSignatures();
  Listing Code(File, X86, Address);
  for (const Signature &Each : Signatures) {
    if (!Code.startsWith(Each.Code))
      continue;
    if (Each.Kind != RoutineKind::Abort)
      return {Each.Kind};
    return {responseBehind(File, X86, Code.at(2)), Code.at(1).From.Reg};
  }
  return {};
}

Routine backstop::verify::findKernelRoutine(const Binary &File,
                                            uint64_t Address) {
  if (File.hasLandmark(kernel::CheckRead, Address))
    return {RoutineKind::CheckCode};
  if (File.hasLandmark(kernel::CheckPerCPURead, Address))
    return {RoutineKind::CheckOffsetFromGS};
  return {};
}

RegisterSet Routine::changes() const {
  if (Kind >= RoutineKind::Push && Kind <= RoutineKind::PopAt)
    return setOf(R10) | setOf(R11);
  if (Kind == RoutineKind::CheckCode ||
      Kind == RoutineKind::CheckOffsetFromGS || Kind == RoutineKind::AddGSBase)
    return setOf(R10);
  return isInert() ? 0 : CallerSaved;
}

SplitVariables backstop::verify::findSplitVariables(const Binary &File,
                                                    const Decoder &X86,
                                                    uint64_t Address) {
  // The first instruction of either routine reads from the variables' page.
  uint64_t Page = Listing(File, X86, Address).at(0).Memory.Offset &
                  -BACKSTOP_VARIABLES_ALIGNMENT;
  return {Page + BACKSTOP_VARIABLE_ORIGIN, Page + BACKSTOP_VARIABLE_START,
          Page + BACKSTOP_VARIABLE_SIZE, Page + BACKSTOP_VARIABLE_BOUND};
}

uint64_t backstop::verify::findThreadOffset(const Binary &File,
                                            const Decoder &X86,
                                            uint64_t Address) {
  return Listing(File, X86, Address).at(2).Memory.Offset;
}
