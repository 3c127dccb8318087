//===- Functions.cpp - Divide the code into functions ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The records count first, then the unwind tables, and then the symbols.
//
//===----------------------------------------------------------------------===//

#include "Pattern.h"
#include "Program.h"
#include "abi/SplitStack.h"
#include "abi/Symbols.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

bool Function::isRecorded() const {
  return any_of(Claims, [](const auto &Each) { return Each.has_value(); });
}

std::optional<Claim> Function::applied(Mechanism M) const {
  const std::optional<Claim> &Said = claim(M);
  return Said && outcome::isApplied(Said->Outcome) ? Said : std::nullopt;
}

bool Function::isTrampoline() const {
  const std::optional<Claim> &Said = claim(Mechanism::Diversify);
  return Said && Said->is(diversify::Outcome::Trampoline);
}

/// A function either tests which stack it was called on, or has an entry of a
/// fixed size for unprotected callers.
void Program::findNativeEntry(Function &F) const {
  auto SkipEndBranch = [&](uint64_t Address) {
    Instruction I = decodeAt(Address);
    return I.Op == Operation::EndBranch ? decodeAt(I.end()) : I;
  };
  uint64_t Native = F.Code.Begin, Body = Native + SeparateEntrySize;
  Instruction Test = SkipEndBranch(F.Code.Begin), Branch = decodeAt(Test.end());
  if (Pattern::testByte(imm(BACKSTOP_SKEW), RSP).matches(File, Test) &&
      Branch.Op == Operation::Branch && Branch.When == Condition::Equal) {
    Native = Branch.Immediate;
    Body = Branch.end();
  }
  Instruction Load = SkipEndBranch(Native), Jump = decodeAt(Load.end());
  if (F.Code.contains(Native) && Load.is(Operation::LoadAddress) &&
      Load.To.Reg == R11 && Load.Memory.IsInImage &&
      uint64_t(Load.Memory.Offset) == Body && Jump.Op == Operation::Jump &&
      routineOf(Jump).Kind == RoutineKind::Enter) {
    F.Body = Body;
    F.NativeEntry = Native;
  }
}

using FunctionMap = std::map<uint64_t, Function>;

static bool isFree(const FunctionMap &Known, Range Code) {
  auto After = Known.lower_bound(Code.End);
  return After == Known.begin() ||
         !std::prev(After)->second.Code.overlaps(Code);
}

/// Adds the functions that only the unwind tables or the symbols tell of.
static void addUnrecorded(const Binary &File, FunctionMap &Known) {
  auto Add = [&](Range Code) {
    const Section *Home = File.sectionAt(Code.Begin);
    if (Code.size() && Home && Home->IsExecutable &&
        Home->Memory.contains(Code) && isFree(Known, Code))
      Known[Code.Begin].Code = Code;
  };
  for (const auto &[Begin, Entry] : File.Frames)
    Add({Begin, Entry.End});
  for (const Symbol &S : File.Symbols)
    Add(S.Code);
}

/// Whether \p Code only holds the hash of a function's type, which
/// -fsanitize=function and -fsanitize=kcfi put before that function.
static bool isTypePrefix(const Program &P, Range Code) {
  auto SkipPadding = [&](uint64_t At) {
    while (At < Code.End && P.paddingAt(At))
      At += P.paddingAt(At);
    return At;
  };
  uint64_t At = SkipPadding(Code.Begin);
  StringRef Bytes = toStringRef(P.file().bytesAt(At));
  // The hash follows UBSan's signature, or is the operand of a mov to eax.
  for (StringRef Lead : {"\xfe\xca\x05\xc1", "\xb8"})
    if (Bytes.starts_with(Lead))
      return SkipPadding(At + Lead.size() + sizeof(uint32_t)) == Code.End;
  return false;
}

void Program::findFunctions() {
  FunctionMap Known;
  for (const Record &R : File.Records) {
    if (!R.Code.size())
      continue;
    auto Same = Known.find(R.Code.Begin);
    if (Same == Known.end() ? !isFree(Known, R.Code)
                            : Same->second.Code.End != R.Code.End) {
      Conflict = R.Code.Begin;
      continue;
    }
    Function &F = Known[R.Code.Begin];
    F.Code = R.Code;
    F.Claims[unsigned(R.Owner)] = R.Said;
  }
  addUnrecorded(File, Known);

  // A record without a size is that of a scattered function, or an empty one.
  for (const Record &R : File.Records) {
    auto Found = Known.find(R.Code.Begin);
    if (R.Code.size() || Found == Known.end() ||
        (Found->second.isRecorded() && !Found->second.IsScattered))
      continue;
    Found->second.IsScattered = true;
    Found->second.Claims[unsigned(R.Owner)] = R.Said;
  }

  // Whatever else is in a section of code.
  for (const Section &S : File.Sections) {
    for (uint64_t At = S.Memory.Begin; S.IsExecutable && At < S.Memory.End;) {
      auto Next = Known.lower_bound(At);
      uint64_t End = Next == Known.end() ? S.Memory.End
                                         : std::min(Next->first, S.Memory.End);
      if (End == At) {
        At = Next->second.Code.End;
      } else if (uint64_t Padding = paddingAt(At)) {
        At = std::min(At + Padding, End);
      } else {
        Known[At].Code = {At, End};
        At = End;
      }
    }
  }

  for (auto Each = Known.begin(); Each != Known.end();) {
    const Function &F = Each->second;
    auto Next = Known.find(F.Code.End);
    bool IsPrefix = !F.isRecorded() && Next != Known.end() &&
                    Next->second.isRecorded() && isTypePrefix(*this, F.Code);
    Each = IsPrefix ? Known.erase(Each) : std::next(Each);
  }

  for (const Symbol &S : File.Symbols)
    if (auto Found = Known.find(S.Code.Begin); Found != Known.end()) {
      Function &F = Found->second;
      // A split symbol is a second name, and has no size.
      if (F.Name.empty() ||
          (S.Code.size() && F.Name.ends_with(symbols::SplitSuffix)))
        F.Name = S.Name;
      F.IsGlobal |= S.IsGlobal;
    }
  append_range(Functions, make_second_range(Known));
  // A trampoline has no record of the split stack.
  for (Function &F : Functions) {
    if (F.applied(Mechanism::SplitStack) || F.isTrampoline())
      findNativeEntry(F);
    HasSeparateEntries |= F.splitEntry() != F.Code.Begin;
  }
}
