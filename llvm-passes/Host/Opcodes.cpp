//===- Opcodes.cpp - LLVM's X86 opcodes, by name --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Opcodes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using namespace backstop;
using host::Family;
using host::Opcodes;

static cl::opt<bool>
    PrintPatterns("backstop-print-opcode-patterns", cl::Hidden,
                  cl::desc("Print how many opcodes each pattern matches"));

namespace {
struct Pattern {
  Family Owner;
  StringRef Text;
  GlobPattern Glob;
};
} // namespace

static uint64_t bitOf(Family Which) {
  assert(to_underlying(Which) < 64 && "a set of families must fit in a word");
  return uint64_t(1) << to_underlying(Which);
}

static ArrayRef<Pattern> patterns() {
  static const std::vector<Pattern> All = [] {
    std::vector<Pattern> Result;
    auto Add = [&](Family Owner, std::initializer_list<StringRef> Texts) {
      for (StringRef Text : Texts)
        Result.push_back({Owner, Text, cantFail(GlobPattern::create(Text))});
    };
#define FAMILY(Name, ...) Add(Family::Name, {__VA_ARGS__});
#include "Host/OpcodeFamilies.def"
    return Result;
  }();
  return All;
}

static void printPatterns(const MCInstrInfo &Info) {
  for (const Pattern &Each : patterns()) {
    auto Matches = count_if(seq(Info.getNumOpcodes()), [&](unsigned Opcode) {
      return Each.Glob.match(Info.getName(Opcode));
    });
    errs() << Each.Text << " matches " << Matches << '\n';
  }
}

/// X86 keeps the form of an instruction's encoding in the low bits of its
/// private flags (X86II::FormMask). Form 0 means that there is no encoding.
static bool hasEncoding(const MCInstrDesc &Desc) {
  constexpr uint64_t FormMask = 127;
  return Desc.TSFlags & FormMask;
}

void host::reportMissing(const Twine &What) {
  reportFatalUsageError("Backstop: this LLVM's X86 target has no " + What);
}

Opcodes::Opcodes(const MCInstrInfo &Info)
    : Info(Info), Families(Info.getNumOpcodes()) {
  for (unsigned Opcode : seq(Info.getNumOpcodes())) {
    StringRef Name = Info.getName(Opcode);
#define OPCODE(Member)                                                         \
  if (Name == #Member)                                                         \
    (Member) = Opcode;
#include "Host/Opcodes.def"
  }
#define OPCODE(Member)                                                         \
  if (!(Member))                                                               \
    reportMissing("instruction " #Member);
#include "Host/Opcodes.def"

  if (!hasEncoding(Info.get(MOV64rr)) || hasEncoding(Info.get(TLS_addr64)))
    reportMissing("encoding form in the low bits of TSFlags");
  if (PrintPatterns)
    printPatterns(Info);
}

bool Opcodes::isIn(Family Which, unsigned Opcode) const {
  std::optional<uint64_t> &Known = Families[Opcode];
  if (!Known) {
    Known = 0;
    for (const Pattern &Each : patterns())
      if (Each.Glob.match(Info.getName(Opcode)))
        *Known |= bitOf(Each.Owner);
  }
  return *Known & bitOf(Which);
}

bool Opcodes::isIn(Family Which, const MachineInstr &MI) const {
  return isIn(Which, MI.getOpcode());
}

bool Opcodes::isPseudo(const MachineInstr &MI) {
  return !hasEncoding(MI.getDesc());
}
