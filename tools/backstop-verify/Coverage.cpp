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
  // The allocators' mallopt does nothing that would give it away.
  return Name == "mallopt" || Name.starts_with("__backstop_") ||
         Name.starts_with("__sanitizer_") ||
         (Name.starts_with("_Z") && Name.contains("8backstop"));
}

/// Whether only the runtime's own code would name \p F.
static bool isInternal(const Function &F) {
  static constexpr StringLiteral Parts[] = {"_Z",
                                            "__backstop_shadowstack_",
                                            "__backstop_splitstack_",
                                            "__backstop_xom_",
                                            "__backstop_heap_",
                                            "__interceptor_"};
  return F.Name.ends_with("_v1") ||
         any_of(Parts, [&](StringRef P) { return F.Name.starts_with(P); });
}

/// Not all of the runtime has a telling name. But its interposers use its
/// insides, and its static functions are used by it.
Coverage::Coverage(const Program &P) : P(P) {
  if (!P.file().HasSymbols || P.file().Records.empty())
    return;
  std::vector<std::pair<const Function *, const Function *>> Uses;
  for (const Function &F : P.functions()) {
    if (F.isRecorded())
      continue;
    if (isRuntimeName(F.Name))
      InRuntime.insert(&F);
    for (const Instruction &I : P.decode(F.Code)) {
      uint64_t Address = I.Memory.IsInImage ? I.Memory.Offset : I.Immediate;
      if (I.Memory.IsInImage && P.file().isInOffsetTable(Address))
        Address = P.file().ownTargetOf(Address).value_or(0);
      if (const Function *Used = P.functionAt(Address);
          Used && Used != &F && !Used->isRecorded() &&
          (I.isDirect() || Address == Used->Code.Begin))
        Uses.emplace_back(&F, Used);
    }
  }
  for (size_t Known = 0;
       std::exchange(Known, InRuntime.size()) != InRuntime.size();) {
    for (auto [User, Used] : Uses) {
      if (InRuntime.contains(Used) && isInternal(*Used))
        InRuntime.insert(User);
      if (InRuntime.contains(User) && !Used->IsGlobal)
        InRuntime.insert(Used);
    }
  }
  // What is left among it: overridden weak functions, and static destructors.
  ArrayRef<Function> All = P.functions();
  for (size_t N = 1; N + 1 < All.size(); ++N)
    if (!All[N].IsGlobal && InRuntime.contains(&All[N - 1]) &&
        (All[N].Name.empty() || InRuntime.contains(&All[N + 1])))
      InRuntime.insert(&All[N]);
}

Status Coverage::statusWithoutRecord(const Function &F) const {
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
  if (isRuntimeName(F.Name) || InRuntime.contains(&F))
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

Status Coverage::statusOf(const Function &F, Mechanism M) const {
  const std::optional<Claim> &Said = F.claim(M);
  if (!Said)
    return statusWithoutRecord(F);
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
