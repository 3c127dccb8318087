//===- StartUp.cpp - Recognise start-up code ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StartUp.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace backstop::verify;

namespace {

/// What shows that code of the right shape is not the program's.
enum class Evidence : uint8_t {
  /// It is the entry point.
  Entry,
  /// It follows the function at the entry point.
  AfterEntry,
  /// It starts the section Name.
  Section,
  /// The section Name points into it.
  Array,
  /// It ends by going to the import Name, or to the runtime's stand-in for it.
  Import,
};

struct Shape {
  Evidence By;
  StringLiteral Name;
  /// The beginnings of the mnemonics. A linker may turn a "load" from the
  /// global offset table into a lea.
  StringLiteral Mnemonics;
};

} // namespace

static constexpr Shape Shapes[] = {
    // crt1.o: _start since and before glibc 2.34, and _dl_relocate_static_pie.
    {Evidence::Entry, "",
     "xor mov pop mov and push push xor xor load call hlt"},
    {Evidence::Entry, "",
     "xor mov pop mov and push push load load load call hlt"},
    {Evidence::AfterEntry, "", "ret"},
    // crti.o and crtn.o.
    {Evidence::Section, ".init", "sub load test je call add ret"},
    {Evidence::Section, ".fini", "sub add ret"},
    // GCC's crtbegin.o and crtbeginS.o, each with its four functions.
    {Evidence::Array, ".init_array",
     "mov cmp je mov test je mov jmp ret "
     "mov sub mov shr sar add sar je mov test je mov jmp ret "
     "cmp jne call mov ret ret jmp"},
    {Evidence::Array, ".init_array",
     "lea lea cmp je load test je jmp ret "
     "lea lea sub mov shr sar add sar je load test je jmp ret "
     "cmp jne cmp je mov call call mov ret ret jmp"},
    // GCC's crtfastmath.o, which -ffast-math links.
    {Evidence::Array, ".init_array", "stmxcsr or ldmxcsr ret"},
    // compiler-rt's __do_init and __do_fini.
    {Evidence::Array, ".init_array",
     "test je jmp mov load cmp je lea lea call ret"},
    {Evidence::Array, ".fini_array",
     "test je jmp mov load cmp je mov call load cmp je lea call ret"},
    // libc_nonshared.a.
    {Evidence::Import, "__cxa_atexit", "mov xor jmp"},
    {Evidence::Import, "__cxa_at_quick_exit", "mov jmp"},
    {Evidence::Import, "__register_atfork", "mov jmp"},
    {Evidence::Import, "__stack_chk_fail", "sub call"},
};

/// Whether \p I depends only on how a distribution sets up its compiler.
static bool isIncidental(const Instruction &I) {
  return I.isPadding() || I.Op == Operation::EndBranch ||
         (I.Op == Operation::Push && I.From.Reg == RBP) ||
         (I.Op == Operation::Pop && I.To.Reg == RBP) ||
         (I.is(Operation::Move) && I.From.Reg == RSP && I.To.Reg == RBP);
}

static bool isSpelled(const Program &P, const Instruction &I, StringRef As) {
  // Relaxing a call gives it a prefix.
  if (As == "call")
    return I.Op == Operation::Call;
  if (As == "load")
    return I.Op == Operation::Move || I.Op == Operation::LoadAddress;
  return StringRef(P.decoder().print(P.file().bytesAt(I.At), I.At))
      .starts_with(As);
}

/// The last instruction, if \p Code starts with \p Mnemonics.
static std::optional<Instruction> match(const Program &P, Range Code,
                                        StringRef Mnemonics) {
  Instruction I;
  for (StringRef Wanted : split(Mnemonics, ' ')) {
    do {
      I = P.decodeAt(Code.Begin);
      Code.Begin = I.end();
    } while (I.end() < Code.End && isIncidental(I));
    if (I.end() > Code.End || !isSpelled(P, I, Wanted))
      return std::nullopt;
  }
  return I;
}

static bool pointsInto(const Binary &File, Range Array, Range Code) {
  uint64_t End =
      Array.Begin +
      std::min<uint64_t>(Array.size(), File.bytesAt(Array.Begin).size());
  for (uint64_t At = Array.Begin; At < End; At += sizeof(uint64_t))
    if (Code.contains(File.ownTargetOf(At).value_or(0)))
      return true;
  return false;
}

static bool hasEvidence(const Program &P, const Function &F, const Shape &S,
                        Range Code, const Instruction &Last) {
  const Binary &File = P.file();
  const Section *Named = File.sectionNamed(S.Name);
  switch (S.By) {
  case Evidence::Entry:
    return Code.Begin == File.Entry;
  case Evidence::AfterEntry:
    return !File.IsPositionIndependent && &F != &P.functions().front() &&
           std::prev(&F)->Code.Begin == File.Entry;
  case Evidence::Section:
    return Named && Named->Memory.Begin == Code.Begin;
  case Evidence::Array:
    return Named && pointsInto(File, Named->Memory, Code);
  case Evidence::Import: {
    Callee Target = P.calleeOf(Last, 0);
    bool IsRuntime =
        Target.Address && binary_search(File.RuntimeFunctions, *Target.Address);
    return (IsRuntime ? P.nameOf(Target) : Target.Import) == S.Name;
  }
  }
  llvm_unreachable("unknown kind of evidence");
}

uint64_t backstop::verify::skipStartUpCode(const Program &P,
                                           const Function &F) {
  for (const Shape &S : Shapes) {
    std::optional<Instruction> Last = match(P, F.Code, S.Mnemonics);
    if (!Last || !hasEvidence(P, F, S, {F.Code.Begin, Last->end()}, *Last))
      continue;
    uint64_t End = Last->end();
    while (End < F.Code.End && P.paddingAt(End))
      End += P.paddingAt(End);
    return std::min(End, F.Code.End);
  }
  return F.Code.Begin;
}
