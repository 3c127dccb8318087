//===- Runtime.cpp - Recognise the runtime's routines ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;
using namespace backstop::verify;

/// A ? stands for what the linker decides, or what does not matter.
static constexpr std::pair<RoutineKind, StringLiteral> Beginnings[] = {
    {RoutineKind::Abort, "leaq -120(%rsp), %rsp; pushq %r?; jmp?"},
    {RoutineKind::EnterEarly,
     "leaq -120(%rsp), %rsp; pushq 120(%rsp); pushq %rbp; movq %rsp, %rbp"},
    {RoutineKind::EnterThread,
     "leaq -120(%rsp), %rsp; pushq %rax; movq ?, %rax; testb $1, %fs:(%rax)"},
    {RoutineKind::Push,
     "movq 8(%rsp), %r10; leaq 8(%rsp), %r11; movq %rax, -40(%rsp)"},
    {RoutineKind::PushAt, "movq %rax, -40(%rsp); movq %rdx, -48(%rsp); ?; ?; "
                          "?; jae ?; cmpq %fs:8(%rax), %r11"},
    {RoutineKind::Resync, "movq %rax, -40(%rsp); movq %rdx, -48(%rsp); ?; ?; "
                          "?; jae ?; cmpq 8(%rdx), %rsp"},
    {RoutineKind::Pop,
     "leaq 8(%rsp), %r10; xorl %r11d, %r11d; movq %rax, -40(%rsp)"},
    {RoutineKind::PopAt,
     "leaq (%r11), %r10; xorl %r11d, %r11d; movq %rax, -40(%rsp)"},
    {RoutineKind::CheckCode,
     "pushq %rax; leaq ?(%rip), %rax; cmpq %rax, %r10; jae ?; popq %rax; retq"},
    {RoutineKind::CheckReturnStacks,
     "cmpq ?(%rip), %r10; jb ?; cmpq ?(%rip), %r10; jb ?; retq"},
    {RoutineKind::AddGSBase,
     "pushq %rax; testb $2, ?(%rip); je ?; rdgsbaseq %rax"},
    {RoutineKind::Tripwire, "movq (%rsp), %rdi; andq $-16, %rsp; cld"},
    {RoutineKind::MoveAnchor,
     "movq %rax, -16(%r14); movq %r10, -24(%r14); lahf; seto %al"},
    {RoutineKind::Enter,
     "cmpb $0, ?(%rip); je ?; movq %rax, -8(%rsp); movq (%rsp), %rax"},
    {RoutineKind::CallAny, "cmpq ?, %r11; jb ?; movq %r14, %r10; shrq %r10"},
    {RoutineKind::CallAny,
     "cmpq ?, %r11; jb ?; movq %rax, -16(%r14); movq %r14, %rax"},
    {RoutineKind::CallAny, "movq %r14, %r10; shrq %r10; addq ?(%rip), %r10; "
                           "addq $20, %r10; cmpq %r10, %rsp"},
    // The last three are those of binaries whose functions have two entries.
    {RoutineKind::CallAny,
     "movq %r14, %r10; shrq %r10; addq ?(%rip), %r10; cmpq %r10, %rsp"},
    {RoutineKind::CallSplitEntry,
     "movq %rax, -16(%r14); movq %r14, %rax; shrq %rax; ?; ?; cmpq %rax, %rsp; "
     "jae ?; movq -16(%r14), %rax; jmpq *%r11"},
    {RoutineKind::CallAny,
     "movq %rax, -16(%r14); movq %r14, %rax; shrq %rax; ?; ?; cmpq %rax, %rsp; "
     "jae ?; movq -16(%r14), %rax; jmp 0x?"},
};

namespace {

/// The instructions at an address, without endbr64, decoded on demand.
class Listing {
public:
  Listing(const Binary &File, const Decoder &X86, uint64_t Address)
      : File(File), X86(X86), Next(Address) {}

  const Instruction &at(size_t N) { return line(N).first; }
  bool startsWith(StringRef Pattern);

private:
  using Line = std::pair<Instruction, std::string>;
  const Line &line(size_t N);

  const Binary &File;
  const Decoder &X86;
  uint64_t Next;
  std::vector<Line> Lines;
};

} // namespace

const Listing::Line &Listing::line(size_t N) {
  while (Lines.size() <= N) {
    Instruction I = X86.decode(File.bytesAt(Next), Next);
    if (I.Op != Operation::EndBranch)
      Lines.emplace_back(I, X86.print(File.bytesAt(Next), Next));
    Next = I.end();
  }
  return Lines[N];
}

bool Listing::startsWith(StringRef Pattern) {
  for (size_t N = 0; !Pattern.empty(); ++N) {
    StringRef Wanted, Text = line(N).second;
    std::tie(Wanted, Pattern) = Pattern.split("; ");
    auto [Head, Tail] = Wanted.split('?');
    if (Wanted.contains('?') ? !Text.starts_with(Head) || !Text.ends_with(Tail)
                             : Text != Wanted)
      return false;
  }
  return true;
}

/// The entries for a mismatch differ only in where \p Jump leads.
static RoutineKind responseBehind(const Binary &File, const Decoder &X86,
                                  const Instruction &Jump) {
  std::optional<uint64_t> Target = Jump.Immediate;
  if (!Jump.isDirect()) {
    auto Slot = File.Relocations.find(Jump.Memory.Offset);
    StringRef Name = Slot == File.Relocations.end() ? "" : Slot->second.Symbol;
    if (Name == "__backstop_shadowstack_mismatch_abort_v1")
      return RoutineKind::Abort;
    if (Name == "__backstop_shadowstack_mismatch_recover_v1")
      return RoutineKind::Recover;
    Target = File.wordAt(Jump.Memory.Offset);
  }
  // It saves the registers, and passes on whether to recover.
  constexpr StringLiteral Saves =
      "pushq %rbp; ?; ?; ?; ?; ?; ?; ?; ?; ?; ?; ?; "
      "?; leaq -80(%rbp), %rdi; movl $?, %esi";
  Listing Stub(File, X86, Target.value_or(0));
  if (!Stub.startsWith(Saves))
    return RoutineKind::None;
  return Stub.at(Saves.count(';')).Immediate ? RoutineKind::Recover
                                             : RoutineKind::Abort;
}

Routine backstop::verify::recogniseRoutine(const Binary &File,
                                           const Decoder &X86,
                                           uint64_t Address) {
  Listing Code(File, X86, Address);
  for (auto [Kind, Pattern] : Beginnings) {
    if (!Code.startsWith(Pattern))
      continue;
    if (Kind != RoutineKind::Abort)
      return {Kind};
    return {responseBehind(File, X86, Code.at(2)), Code.at(1).From.Reg};
  }
  return {};
}

RegisterSet Routine::changes() const {
  if (Kind >= RoutineKind::Push && Kind <= RoutineKind::PopAt)
    return setOf(R10) | setOf(R11);
  if (Kind == RoutineKind::CheckCode || Kind == RoutineKind::AddGSBase)
    return setOf(R10);
  return isInert() ? 0 : CallerSaved;
}

SplitVariables backstop::verify::findSplitVariables(const Binary &File,
                                                    const Decoder &X86,
                                                    uint64_t Address) {
  // They start a page, from which both routines read first.
  uint64_t Page = Listing(File, X86, Address).at(0).Memory.Offset & -4096;
  return {Page, Page + 8, Page + 16, Page + 24};
}
