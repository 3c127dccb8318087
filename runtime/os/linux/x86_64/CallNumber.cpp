//===- CallNumber.cpp - The number of an interrupted system call ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only the instructions that set up arguments are decoded. Code cannot be read
// backwards, so the longest run of them counts that ends at the right place.
//
//===----------------------------------------------------------------------===//

#include "os/linux/x86_64/CallNumber.h"
#include "arch/x86_64/Context.h"
#include "os/Peek.h"

using namespace backstop;

namespace {
/// These are the numbers by which instructions name registers.
enum : int { Rax = 0, Rsp = 4, Rsi = 6, NoRegister = -1 };

struct Source {
  enum Kind { Unknown, Constant, Register, Stack } Is = Unknown;
  /// This is the constant, the register, or the offset from the stack pointer.
  long Value = 0;
};

struct Instruction {
  /// This is zero if the instruction is not understood.
  unsigned Length = 0;
  int Target = NoRegister;
  Source From;
  bool Pushes = false;
};

/// Tells where a register's value has come from, at the end of a run.
struct Origin {
  Source From;
  /// Has a bit for each register that the run has written, before that value
  /// was loaded and since.
  unsigned WrittenBefore = 0, WrittenSince = 0;
};
} // namespace

/// The bytes are padded, so that an instruction may seem to run past their end.
constexpr size_t Reach = 48, Padding = 16;

static int32_t readSigned(const uint8_t *Bytes, unsigned Size) {
  int32_t Value = 0;
  copyBytes(&Value, Bytes, Size);
  return Size == 1 ? (Value ^ 0x80) - 0x80 : Value;
}

/// Decodes the operand that a ModRM byte describes, and moves past it.
static Source decodeOperand(const uint8_t *&Next, unsigned Rex) {
  const unsigned Mode = *Next >> 6, Low = *Next++ & 7;
  if (Mode == 3)
    return {Source::Register, long(Low | (Rex & 1) << 3)};
  const unsigned Scaled = Low == Rsp ? *Next++ : 0;
  const bool HasNoBase = !Mode && (Low == Rsp ? Scaled & 7 : Low) == 5;
  const unsigned Size = Mode == 2 || HasNoBase ? 4 : Mode;
  const int32_t Offset = readSigned(Next, Size);
  Next += Size;
  return Scaled == 0x24 && !(Rex & 3) ? Source{Source::Stack, Offset}
                                      : Source();
}

static Instruction decode(const uint8_t *Start) {
  const uint8_t *Next = Start;
  const unsigned Rex = *Next >> 4 == 4 ? *Next++ & 15 : 0;
  const unsigned Opcode = *Next++;
  Instruction Result;
  if (Opcode >> 3 == 0xb8 >> 3) { // mov $constant, %register
    Result.Target = (Opcode & 7) | (Rex & 1) << 3;
    Result.From = {Source::Constant, readSigned(Next, 4)};
    Next += Rex & 8 ? 8 : 4;
  } else if (Opcode >> 3 == 0x50 >> 3 || Opcode == 0x6a) { // push
    Result.Pushes = true;
    Next += Opcode == 0x6a;
  } else {
    const int Named = (*Next >> 3 & 7) | (Rex & 4) << 1;
    const Source Operand = decodeOperand(Next, Rex);
    const int Other =
        Operand.Is == Source::Register ? Operand.Value : NoRegister;
    switch (Opcode) {
    case 0x89: // mov from a register
      Result = {0, Other, {Source::Register, Named}};
      break;
    case 0x8b: // mov to a register
    case 0x63: // movslq
      Result = {0, Named, Operand};
      break;
    case 0x8d: // lea
      Result.Target = Named;
      break;
    case 0x31: // xor
      Result = {
          0, Other, {Other == Named ? Source::Constant : Source::Unknown}};
      break;
    case 0xc7: // mov $constant
      Result = {0, Other, {Source::Constant, readSigned(Next, 4)}};
      Next += 4;
      break;
    case 0x81: // Arithmetic with a constant.
    case 0x83:
      Result.Target = Other;
      Next += Opcode == 0x81 ? 4 : 1;
      break;
    default:
      return {};
    }
  }
  Result.Length = Next - Start;
  return Result;
}

/// Follows the run from \p Next to \p End. Fails if it does not end there.
static bool follow(const uint8_t *Next, const uint8_t *End, int Wanted,
                   Origin &Result) {
  Result = {};
  while (Next < End) {
    const Instruction Each = decode(Next);
    if (!Each.Length)
      return false;
    Next += Each.Length;
    if (Each.Target == Wanted)
      Result = {Each.From, Result.WrittenBefore | Result.WrittenSince, 0};
    if (Each.Target != NoRegister)
      Result.WrittenSince |= 1 << Each.Target;
    if (Result.From.Is == Source::Stack && Each.Pushes)
      Result.From.Value += sizeof(void *);
    if (Result.From.Is == Source::Stack && Each.Target == Rsp)
      Result.From = {};
  }
  return Next == End;
}

/// Finds the origin of register \p Wanted in the code before \p End.
static Origin findOrigin(uintptr_t End, int Wanted) {
  uint8_t Code[Reach + Padding] = {};
  Origin Result;
  if (peekBytes(End - Reach, Code, Reach))
    for (const uint8_t *Start = Code; Start < Code + Reach; ++Start)
      if (follow(Start, Code + Reach, Wanted, Result))
        return Result;
  return {};
}

/// \p Lost has a bit for each register that no longer has its value.
static os::CallNumber evaluate(Source From, unsigned Lost, uintptr_t Sp,
                               const mcontext_t &Machine) {
  static constexpr uint8_t Places[] = {
      REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  int Value = -1;
  if (From.Is == Source::Constant)
    Value = From.Value;
  else if (From.Is == Source::Stack)
    peek(Sp + From.Value, Value);
  else if (From.Is == Source::Register && !(Lost >> From.Value & 1))
    Value = Machine.gregs[Places[From.Value]];
  return {Value, From.Is == Source::Constant};
}

/// Returns the address of the call that \p Return follows, if it leads to the
/// short function that holds \p Pc, and otherwise zero.
static uintptr_t findCall(uintptr_t Return, uintptr_t Pc) {
  constexpr size_t CallSize = 5, MaxFunctionSize = 64;
  const bool IsDirect = peekOrZero<uint8_t>(Return - CallSize) == 0xe8;
  const uintptr_t Target = Return + peekOrZero<int32_t>(Return - 4);
  return IsDirect && Pc - Target <= MaxFunctionSize ? Return - CallSize : 0;
}

os::CallNumber os::decodeCallNumber(const mcontext_t &Machine) {
  // The kernel overwrites rax, rcx and r11. A callee may also overwrite rdx,
  // rsi, rdi and r8 to r10.
  constexpr unsigned LostInKernel = 0x0803, LostInCall = 0x0fc7;
  const uintptr_t Sp = Machine.gregs[REG_RSP], Pc = Machine.gregs[REG_RIP];
  const Origin Own = findOrigin(Pc - arch::SystemCallSize, Rax);
  if (Own.From.Is != Source::Register || Own.From.Value != Rsi ||
      !(Own.WrittenSince >> Rsi & 1))
    return evaluate(Own.From, Own.WrittenSince | LostInKernel, Sp, Machine);

  // From glibc 2.41, calls that can be cancelled go through a stub that has no
  // frame, and gets the number as its second argument.
  const uintptr_t Call = findCall(peekOrZero(Sp), Pc);
  if (!Call || Own.WrittenBefore >> Rsi & 1)
    return {};
  const Origin Callers = findOrigin(Call, Rsi);
  return evaluate(Callers.From, Callers.WrittenSince | LostInCall,
                  Sp + sizeof(void *), Machine);
}
