//===- Coverage.cpp - Which functions a mechanism protects ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Coverage.h"

using namespace llvm;
using namespace backstop::verify;

StringRef backstop::verify::nameOf(Mechanism M) {
  static constexpr StringLiteral Names[] = {"shadowstack", "xom", "splitstack",
                                            "diversify"};
  return Names[unsigned(M) - 1];
}

static bool isStartUpCode(StringRef Name) {
  static constexpr StringLiteral Names[] = {"__do_global_dtors_aux",
                                            "__do_fini",
                                            "__do_init",
                                            "__stack_chk_fail_local",
                                            "_dl_relocate_static_pie",
                                            "_fini",
                                            "_init",
                                            "_start",
                                            "at_quick_exit",
                                            "atexit",
                                            "deregister_tm_clones",
                                            "frame_dummy",
                                            "pthread_atfork",
                                            "__pthread_atfork",
                                            "register_tm_clones"};
  return is_contained(Names, Name);
}

static bool isRuntimeName(StringRef Name) {
  return Name.starts_with("__backstop_") || Name.starts_with("__sanitizer_") ||
         (Name.starts_with("_Z") && Name.contains("8backstop"));
}

/// The runtime's interposers have libc's names, but use its insides.
static bool usesRuntime(const Program &P, const Function &F) {
  return any_of(P.decode(F.Code), [&](const Instruction &I) {
    const Function *Used = P.functionAt(I.isDirect()         ? I.Immediate
                                        : I.Memory.IsInImage ? I.Memory.Offset
                                                             : 0);
    return Used && isRuntimeName(Used->Name) &&
           (Used->Name.starts_with("_Z") || Used->Name.ends_with("_v1"));
  });
}

static Status statusWithoutRecord(const Program &P, const Function &F) {
  const Section *Home = P.file().sectionAt(F.Code.Begin);
  StringRef Place = Home ? Home->Name : "";
  if (F.isTrampoline())
    return {Standing::Support, "trampoline"};
  if (F.isRecorded())
    return {Standing::WithoutFlag, "built without the flag"};
  if (Place.contains("plt"))
    return {Standing::Support, "procedure linkage table"};
  if (Place == splitstack::SectionName || Place == diversify::SectionName)
    return {Standing::Support, "thunk"};
  if (Place == ".init" || Place == ".fini" || isStartUpCode(F.Name))
    return {Standing::Support, "start-up code"};
  if (isRuntimeName(F.Name) || (P.file().HasSymbols && usesRuntime(P, F)))
    return {Standing::Support, "Backstop's runtime"};
  return {Standing::WithoutFlag,
          P.file().HasSymbols
              ? "built without the flag"
              : "built without the flag, or start-up or runtime code"};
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

Status backstop::verify::statusOf(const Program &P, const Function &F,
                                  Mechanism M) {
  const std::optional<Claim> &Said = F.claim(M);
  if (!Said)
    return statusWithoutRecord(P, F);
  switch (Said->Outcome) {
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
    return shadowStackStatus(*Said);
  case Mechanism::XOM:
    return {Standing::Protected,
            Said->Outcome == xom::Checked ? "range checks" : "keys alone"};
  case Mechanism::SplitStack:
    if (Said->Outcome == splitstack::RareConvention)
      return {Standing::NotProtectable, "a rare convention"};
    if (Said->Outcome == splitstack::SwitchesStack)
      return {Standing::NotProtectable, "switches its own stack"};
    return {Standing::Protected,
            withOptions("split", *Said, {{splitstack::Isolated, "isolated"}})};
  case Mechanism::Diversify:
    if (Said->Outcome == diversify::Trampoline)
      return {Standing::Support, "trampoline"};
    return {
        Standing::Protected,
        withOptions(Said->Outcome == diversify::Whole ? "whole" : "in pieces",
                    *Said,
                    {{diversify::Encrypted, "xor"},
                     {diversify::Decoy, "decoy"},
                     {diversify::OwnSection, "not moved"}})};
  }
  llvm_unreachable("unknown mechanism");
}
