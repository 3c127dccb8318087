//===- Coverage.cpp - Which functions a mechanism protects ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Coverage.h"
#include "StartUp.h"
#include "abi/Sections.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

static bool isRuntime(const Binary &File, const Function &F) {
  // Without unwind information, nothing says where the runtime's code ends.
  auto Entry = File.Frames.find(F.Code.Begin);
  return binary_search(File.RuntimeFunctions, F.Code.Begin) &&
         Entry != File.Frames.end() && Entry->second.End == F.Code.End;
}

/// Classifies code of a kernel that has no record, and lies in the section
/// \p Place.
static Status statusInKernel(const Program &P, const Function &F,
                             StringRef Place) {
  if (Place.starts_with(".altinstr_"))
    return {Standing::Support, "replacement instructions"};
  auto UsesStack = [](const Instruction &I) {
    return I.Op == Operation::Call || I.Op == Operation::Push || I.Stores;
  };
  if (none_of(P.decode(F.Code), UsesStack)) {
    if (F.Name.starts_with("__SCT__"))
      return {Standing::Support, "trampoline of a static call"};
    if (F.Name.starts_with("__pfx_") || F.Name.starts_with("__cfi_"))
      return {Standing::Support, "prefix of a function"};
  }
  return {Standing::WithoutFlag, "assembly, or built without the flag"};
}

static Status statusWithoutRecord(const Program &P, const Function &F) {
  const Section *Home = P.file().sectionAt(F.Code.Begin);
  StringRef Place = Home ? Home->Name : "";
  if (F.isTrampoline())
    return {Standing::Support, "trampoline"};
  if (F.isRecorded())
    return {Standing::WithoutFlag, "built without the flag"};
  if (P.file().IsKernel)
    return statusInKernel(P, F, Place);
  if (is_contained<StringRef>({".plt", ".plt.got", ".plt.sec", ".iplt"}, Place))
    return {Standing::Support, "procedure linkage table"};
  if (isRuntime(P.file(), F))
    return {Standing::Support, "Backstop's runtime"};
  // The passes' thunks only jump on.
  if ((Place == sections::SplitText || Place == sections::ShuffledText) &&
      none_of(P.decode(F.Code), [](const Instruction &I) {
        return I.Op == Operation::Call || I.Op == Operation::Return;
      }))
    return {Standing::Support, "thunk"};
  if (skipStartUpCode(P, F) == F.Code.End)
    return {Standing::Support, "start-up code"};
  return {Standing::WithoutFlag, "built without the flag"};
}

static std::string
withOptions(std::string Text, Claim Said,
            std::initializer_list<std::pair<uint8_t, StringRef>> Options) {
  for (auto [Flag, Name] : Options)
    if (Said.has(Flag))
      Text += ", " + Name.str();
  return Text;
}

static Status shadowStackStatus(Claim Said) {
  using namespace shadowstack;
  switch (Outcome(Said.Outcome)) {
  case Outcome::CannotWrite:
    return {Standing::Elided, "cannot write its return address"};
  case Outcome::NeverReturns:
    return {Standing::Elided, "never returns"};
  case Outcome::Interrupt:
    return {Standing::NotProtectable, "an interrupt handler"};
  case Outcome::EHReturn:
    return {Standing::NotProtectable, "uses __builtin_eh_return"};
  default:
    return {Standing::Protected,
            withOptions(Said.is(Outcome::Shadow)          ? "in the shadow"
                        : Said.is(Outcome::ShrinkWrapped) ? "by path"
                                                          : "in a register",
                        Said,
                        {{flag::Traditional, "traditional"},
                         {flag::Overwrite, "overwrite"},
                         {flag::Jump, "jump"},
                         {flag::CallSite, "call-site"},
                         {flag::Zero, "zero"}})};
  }
}

static Status statusWithRecord(Claim Said, Mechanism M) {
  switch (Said.Outcome) {
  case outcome::OptOutAttribute:
    return {Standing::OptedOut, "by an attribute"};
  case outcome::OptOutMacro:
    return {Standing::OptedOut, "by a macro"};
  case outcome::OptOutIgnoreList:
    return {Standing::OptedOut, "by an ignore list"};
  case outcome::NoInstr:
    return {Standing::OptedOut, "by noinstr"};
  case outcome::Naked:
    return {Standing::NotProtectable, "naked"};
  default:
    break;
  }
  switch (M) {
  case Mechanism::ShadowStack:
    return shadowStackStatus(Said);
  case Mechanism::XOM:
    return {Standing::Protected,
            Said.is(xom::Outcome::Checked) ? "range checks" : "keys alone"};
  case Mechanism::SplitStack:
    if (Said.is(splitstack::Outcome::Convention))
      return {Standing::NotProtectable, "a rare convention"};
    if (Said.is(splitstack::Outcome::MovesStack))
      return {Standing::NotProtectable, "switches its own stack"};
    return {
        Standing::Protected,
        withOptions("split", Said,
                    {{splitstack::flag::Isolated, "isolated"},
                     {splitstack::flag::WritesIsolated, "writes isolated"}})};
  case Mechanism::Diversify:
    if (Said.is(diversify::Outcome::Trampoline))
      return {Standing::Support, "trampoline"};
    return {
        Standing::Protected,
        withOptions(Said.is(diversify::Outcome::Whole) ? "whole" : "in pieces",
                    Said,
                    {{diversify::flag::Encrypted, "xor"},
                     {diversify::flag::Decoy, "decoy"},
                     {diversify::flag::OwnSection, "not moved"}})};
  default:
    llvm_unreachable("this mechanism has no records");
  }
}

Status backstop::verify::statusOf(const Program &P, const Function &F,
                                  Mechanism M) {
  const std::optional<Claim> &Said = F.claim(M);
  if (!Said)
    return statusWithoutRecord(P, F);
  Status Result = statusWithRecord(*Said, M);
  if (Result.Kind == Standing::Protected && Said->has(RecoversFlag))
    Result.Detail += ", recover";
  return Result;
}
