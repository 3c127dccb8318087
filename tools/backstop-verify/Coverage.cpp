//===- Coverage.cpp - Which functions a mechanism protects ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Coverage.h"
#include "StartUp.h"

using namespace llvm;
using namespace backstop::verify;

StringRef backstop::verify::nameOf(Mechanism M) {
  static constexpr StringLiteral Names[] = {"shadowstack", "xom", "splitstack",
                                            "diversify"};
  return Names[unsigned(M) - 1];
}

static bool isRuntime(const Binary &File, const Function &F) {
  // Without unwind information, nothing says where the runtime's code ends.
  auto Entry = File.Frames.find(F.Code.Begin);
  return binary_search(File.RuntimeFunctions, F.Code.Begin) &&
         Entry != File.Frames.end() && Entry->second.End == F.Code.End;
}

static Status statusWithoutRecord(const Program &P, const Function &F) {
  const Section *Home = P.file().sectionAt(F.Code.Begin);
  StringRef Place = Home ? Home->Name : "";
  if (F.isTrampoline())
    return {Standing::Support, "trampoline"};
  if (F.isRecorded())
    return {Standing::WithoutFlag, "built without the flag"};
  if (is_contained<StringRef>({".plt", ".plt.got", ".plt.sec", ".iplt"}, Place))
    return {Standing::Support, "procedure linkage table"};
  if (isRuntime(P.file(), F))
    return {Standing::Support, "Backstop's runtime"};
  // The passes' thunks only jump on.
  if ((Place == splitstack::SectionName || Place == diversify::SectionName) &&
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
  switch (Said.Outcome) {
  case CannotWrite:
    return {Standing::Elided, "cannot write its return address"};
  case NeverReturns:
    return {Standing::Elided, "never returns"};
  case Interrupt:
    return {Standing::NotProtectable, "an interrupt handler"};
  case EHReturn:
    return {Standing::NotProtectable, "uses __builtin_eh_return"};
  default:
    return {Standing::Protected,
            withOptions(Said.Outcome == Shadow   ? "in the shadow"
                        : Said.Outcome == ByPath ? "by path"
                                                 : "in a register",
                        Said,
                        {{Traditional, "traditional"},
                         {Overwrite, "overwrite"},
                         {Jump, "jump"},
                         {CallSite, "call-site"},
                         {Zero, "zero"}})};
  }
}

static Status statusWithRecord(Claim Said, Mechanism M) {
  switch (Said.Outcome) {
  case ByAttribute:
    return {Standing::OptedOut, "by an attribute"};
  case ByMacro:
    return {Standing::OptedOut, "by a macro"};
  case ByIgnoreList:
    return {Standing::OptedOut, "by an ignore list"};
  case Naked:
    return {Standing::NotProtectable, "naked"};
  default:
    break;
  }
  switch (M) {
  case Mechanism::ShadowStack:
    return shadowStackStatus(Said);
  case Mechanism::XOM:
    return {Standing::Protected,
            Said.Outcome == xom::Checked ? "range checks" : "keys alone"};
  case Mechanism::SplitStack:
    if (Said.Outcome == splitstack::RareConvention)
      return {Standing::NotProtectable, "a rare convention"};
    if (Said.Outcome == splitstack::SwitchesStack)
      return {Standing::NotProtectable, "switches its own stack"};
    return {Standing::Protected,
            withOptions("split", Said, {{splitstack::Isolated, "isolated"}})};
  case Mechanism::Diversify:
    if (Said.Outcome == diversify::Trampoline)
      return {Standing::Support, "trampoline"};
    return {Standing::Protected,
            withOptions(
                Said.Outcome == diversify::Whole ? "whole" : "in pieces", Said,
                {{diversify::Encrypted, "xor"},
                 {diversify::Decoy, "decoy"},
                 {diversify::OwnSection, "not moved"}})};
  }
  llvm_unreachable("unknown mechanism");
}

/// Whether the program goes on after a check has failed.
static bool recovers(Claim Said) {
  constexpr uint8_t ResponseBits = 3, Recover = 2;
  return (Said.Flags & ResponseBits) == Recover;
}

Status backstop::verify::statusOf(const Program &P, const Function &F,
                                  Mechanism M) {
  const std::optional<Claim> &Said = F.claim(M);
  if (!Said)
    return statusWithoutRecord(P, F);
  Status Result = statusWithRecord(*Said, M);
  if (Result.Kind == Standing::Protected && recovers(*Said))
    Result.Detail += ", recover";
  return Result;
}
