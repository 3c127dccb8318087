//===- Request.cpp - What a command line asks of Backstop -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Walks the arguments from left to right, as parsed by Clang's own option
// table, so the value of another option is never mistaken for a flag. What is
// not Backstop's keeps its spelling and its place.
//
//===----------------------------------------------------------------------===//

#include "Request.h"
#include "Job.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <optional>

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

namespace {
/// One of the options that take a list of sanitizers.
struct ListOption {
  ID Option;
  bool Setting::*Field;
  bool Value;
  bool AllIncludesBackstop;
};

class Parser {
public:
  Parser(const InputArgList &Args, ArrayRef<const char *> Words);
  Expected<Request> parse();

private:
  Setting &settingOf(Mechanism Id) { return Settings[to_underlying(Id)]; }
  Error parseList(const Arg &A, const ListOption &List);
  Error parseUnknown(const Arg &A);
  bool parseOwnFlag(StringRef Flag);
  Expected<bool> parseNumber(StringRef Flag);
  void addImplied();
  void parseIgnoreLists();
  void findUnusedOptions();

  const InputArgList &Args;
  /// What Clang gets for each argument of Args, or nothing if it must not see
  /// it.
  std::vector<std::optional<std::string>> Forwarded;
  SmallVector<Setting, 1> Settings;
  Request Result;
};
} // namespace

// Builds say -fsanitize-recover=all for UBSan's sake, and that must not weaken
// a mitigation. Clang rejects -fsanitize=all.
static constexpr ListOption ListOptions[] = {
    {OPT_fsanitize_EQ, &Setting::Enabled, true, false},
    {OPT_fno_sanitize_EQ, &Setting::Enabled, false, true},
    {OPT_fsanitize_trap_EQ, &Setting::Trap, true, true},
    {OPT_fno_sanitize_trap_EQ, &Setting::Trap, false, true},
    {OPT_fsanitize_recover_EQ, &Setting::Recover, true, false},
    {OPT_fno_sanitize_recover_EQ, &Setting::Recover, false, true},
};

static Error checkSanitizerSpelling(StringRef Option, StringRef Name) {
  if (const MechanismInfo *M = findSimilarMechanism(Name))
    return createStringError("unsupported argument '" + Name + "' to option '" +
                             Option + "'; did you mean '" + M->name() + "'?");
  return Error::success();
}

/// Fails if \p Flag names an option that takes a word, but none of its words.
static Error checkChoice(StringRef Flag) {
  auto [Name, Value] = Flag.split('=');
  std::string Option = (Name + "=").str();
  ArrayRef<StringLiteral> Words;
  for (const MechanismInfo &M : mechanisms()) {
    for (const Choice &C : M.Choices)
      if (Option == M.flag(C, ""))
        Words = C.Values;
    for (const BoolOption &T : M.BoolOptions)
      if (Option == M.scopedFlag(T, ""))
        Words = T.Scopes;
  }
  if (Words.empty())
    return Error::success();
  return createStringError("unsupported argument '" + Value + "' to option '" +
                           Option + "'; expected '" + join(Words, "' or '") +
                           "'");
}

static Error checkFlagSpelling(StringRef Flag) {
  if (Error E = checkChoice(Flag))
    return E;
  std::string Nearest;
  unsigned Least = MaxTypoDistance + 1;
  auto [Name, Value] = Flag.split('=');
  auto Consider = [&, Name = Name, Value = Value](StringRef Known) {
    bool TakesValue = Known.consume_back("=");
    unsigned Distance = Name.edit_distance(Known);
    if (Distance >= Least)
      return;
    Least = Distance;
    Nearest = TakesValue ? (Known + "=" + Value).str() : Known.str();
  };
  for (const GeneralFlag &F : driverFlags())
    Consider(F.Spelling);
  for (const MechanismInfo &M : mechanisms()) {
    for (const Choice &C : M.Choices)
      Consider(M.flag(C, ""));
    for (const Number &N : M.Numbers)
      Consider(M.flag(N));
    for (const BoolOption &T : M.BoolOptions) {
      if (!T.Scopes.empty() && !Value.empty())
        Consider(M.scopedFlag(T, ""));
      for (bool On : {true, false})
        Consider(M.flag(T, On));
    }
  }
  if (Nearest.empty())
    return Error::success();
  return createStringError("unknown argument '" + Flag + "'; did you mean '" +
                           Nearest + "'?");
}

Parser::Parser(const InputArgList &Args, ArrayRef<const char *> Words)
    : Args(Args), Forwarded(Words.begin(), Words.end()) {
  for (const MechanismInfo &M : mechanisms()) {
    Settings.push_back({&M});
    for (const Choice &C : M.Choices)
      Settings.back().Choices.push_back(C.Values.front());
    for (const BoolOption &T : M.BoolOptions)
      Settings.back().BoolOptions.push_back(T.valueOf(T.Default));
    Settings.back().Numbers.resize(M.Numbers.size());
  }
}

Error Parser::parseList(const Arg &A, const ListOption &List) {
  SmallVector<StringRef> Others;
  for (StringRef Name : A.getValues()) {
    bool IsOwn = false;
    for (Setting &S : Settings) {
      IsOwn |= Name == S.Info->name();
      // An allocator cannot trap, which is an error only if it is named.
      bool IsInAll =
          List.AllIncludesBackstop && !(S.Info->IsAllocator && List.Value);
      if (Name == S.Info->name() || (Name == "all" && IsInAll))
        S.*List.Field = List.Value;
      S.WasEnabled |= S.Enabled;
    }
    if (IsOwn)
      continue;
    Others.push_back(Name);

    clang::SanitizerMask Kinds = clang::expandSanitizerGroups(
        clang::parseSanitizerValue(Name, /*AllowGroups=*/true));
    if (!Kinds)
      if (Error E = checkSanitizerSpelling(A.getSpelling(), Name))
        return E;
    if (List.Option == OPT_fsanitize_EQ && Name != "all")
      Result.ClangSanitizers |= Kinds;
    else if (List.Option == OPT_fno_sanitize_EQ)
      Result.ClangSanitizers &= ~Kinds;
  }

  if (Others.size() == A.getNumValues())
    return Error::success();
  Result.HasOwnFlags = true;
  if (Others.empty())
    Forwarded[A.getIndex()].reset();
  else
    Forwarded[A.getIndex()] = (A.getSpelling() + join(Others, ",")).str();
  return Error::success();
}

/// The value that \p Flag gives to \p T, if it is one of that option's flags.
static std::optional<StringRef> valueIn(StringRef Flag, const MechanismInfo &M,
                                        const BoolOption &T) {
  for (bool On : {true, false})
    if (Flag == M.flag(T, On))
      return T.valueOf(On);
  for (StringRef Scope : T.Scopes)
    if (Flag == M.scopedFlag(T, Scope))
      return Scope;
  return std::nullopt;
}

bool Parser::parseOwnFlag(StringRef Flag) {
  if (Flag.consume_front(ClangFlag)) {
    Result.Clang = Flag;
    return true;
  }
  if (Flag.starts_with(ReferenceFlag)) {
    Result.Reference = Flag.split('=').second;
    return true;
  }
  for (Setting &S : Settings)
    for (auto [C, Chosen] : zip_equal(S.Info->Choices, S.Choices))
      for (StringRef Value : C.Values)
        if (Flag == S.Info->flag(C, Value)) {
          Chosen = Value;
          return true;
        }
  for (Setting &S : Settings)
    for (auto [T, Chosen] : zip_equal(S.Info->BoolOptions, S.BoolOptions))
      if (std::optional<StringRef> Value = valueIn(Flag, *S.Info, T)) {
        Chosen = *Value;
        return true;
      }
  return false;
}

Expected<bool> Parser::parseNumber(StringRef Flag) {
  for (Setting &S : Settings) {
    for (auto [N, Value] : zip_equal(S.Info->Numbers, S.Numbers)) {
      std::string Option = S.Info->flag(N);
      if (!Flag.consume_front(Option))
        continue;
      unsigned Radix = Flag.starts_with_insensitive("0x") ? 0 : 10;
      if (Flag.getAsInteger(Radix, Value.emplace()) || *Value > N.Largest)
        return createStringError("invalid value '" + Flag + "' in '" + Option +
                                 "'; expected a number from 0 to " +
                                 Twine(N.Largest));
      return true;
    }
  }
  return false;
}

Error Parser::parseUnknown(const Arg &A) {
  StringRef Flag = Args.getArgString(A.getIndex());
  if (Flag == ClangFlag)
    return createStringError("'" + Flag + "' needs the path of a Clang");
  if (StringRef Format = Flag; Format.consume_front(ReferenceFlag) &&
                               !is_contained({"markdown", "roff"}, Format))
    return createStringError("unsupported argument '" + Format +
                             "' to option '" + ReferenceFlag +
                             "'; expected 'markdown' or 'roff'");
  Expected<bool> IsNumber = parseNumber(Flag);
  if (!IsNumber)
    return IsNumber.takeError();
  if (!*IsNumber && !parseOwnFlag(Flag))
    return checkFlagSpelling(Flag);
  Result.HasOwnFlags = true;
  Forwarded[A.getIndex()].reset();
  return Error::success();
}

void Parser::parseIgnoreLists() {
  for (const Arg *A : Args.filtered(OPT_fsanitize_ignorelist_EQ,
                                    OPT_fno_sanitize_ignorelist)) {
    if (A->getOption().matches(OPT_fno_sanitize_ignorelist))
      Result.IgnoreLists.clear();
    else if (!Result.Enabled.empty())
      Result.IgnoreLists.push_back({A->getValue(), A->getValue()});
    // Clang checks a list that it has no use for, and it rejects encodings
    // that Backstop accepts.
    if (!Result.ClangSanitizers)
      Forwarded[A->getIndex()].reset();
  }
}

void Parser::addImplied() {
  Setting &Diversify = settingOf(Mechanism::Diversify);
  bool AsksForShuffling = Diversify.Enabled;
  for (auto [Named, Implied] : MechanismImplications) {
    settingOf(Implied).WasEnabled |= settingOf(Named).WasEnabled;
    settingOf(Implied).Enabled |= settingOf(Named).Enabled;
  }
  // Where it is only implied, diversification shuffles whole functions.
  if (Diversify.Enabled && !AsksForShuffling)
    for (auto [N, Value] :
         zip_equal(Diversify.Info->Numbers, Diversify.Numbers))
      if (N.Name == "entropy" && !Value)
        Value = 0;
}

/// As with Clang's sanitizers, -fno-sanitize= excuses a mechanism's options, so
/// that one file of a build can be exempted.
void Parser::findUnusedOptions() {
  bool IsExcused = false;
  for (const Arg *A : Args.filtered(OPT_UNKNOWN, OPT_start_no_unused_arguments,
                                    OPT_end_no_unused_arguments)) {
    if (!A->getOption().matches(OPT_UNKNOWN))
      IsExcused = A->getOption().matches(OPT_start_no_unused_arguments);
    if (IsExcused || Forwarded[A->getIndex()])
      continue;
    StringRef Flag = Args.getArgString(A->getIndex());
    StringRef Option = Flag;
    if (!Option.consume_front("-fsanitize-") &&
        !Option.consume_front("-fno-sanitize-"))
      continue;
    for (const Setting &S : Settings)
      if (!S.WasEnabled && Option.starts_with(S.Info->name()))
        Result.UnusedOptions.emplace_back(Flag, S.Info);
  }
}

Expected<Request> Parser::parse() {
  for (const Arg *A : Args) {
    if (A->getOption().matches(OPT_UNKNOWN))
      if (Error E = parseUnknown(*A))
        return E;
    for (const ListOption &List : ListOptions)
      if (A->getOption().matches(List.Option))
        if (Error E = parseList(*A, List))
          return E;
  }
  addImplied();
  findUnusedOptions();
  copy_if(Settings, std::back_inserter(Result.Enabled),
          [](const Setting &S) { return S.Enabled; });
  if (Result.HasOwnFlags)
    parseIgnoreLists();
  // -Xarch_host goes with the flag that it introduces.
  for (size_t I = 1; I < Forwarded.size(); ++I)
    if (!Forwarded[I] && !*Args.getArgString(I - 1) && Forwarded[I - 1] != "")
      Forwarded[I - 1].reset();
  for (std::optional<std::string> &Text : Forwarded)
    if (Text)
      Result.ClangArgs.push_back(std::move(*Text));
  return std::move(Result);
}

bool Setting::has(StringRef Flag) const {
  for (auto [C, Chosen] : zip_equal(Info->Choices, Choices))
    for (StringRef Value : C.Values)
      if (Flag == Info->flag(C, Value))
        return Value == Chosen;
  for (auto [T, Chosen] : zip_equal(Info->BoolOptions, BoolOptions))
    if (std::optional<StringRef> Value = valueIn(Flag, *Info, T))
      return Value == Chosen;
  llvm_unreachable("the flag must be one of this mechanism's options");
}

const Setting *Request::find(Mechanism Id) const {
  const auto *Found =
      find_if(Enabled, [&](const Setting &S) { return S.Info->Id == Id; });
  return Found == Enabled.end() ? nullptr : Found;
}

static bool isAllocator(const Setting &S) { return S.Info->IsAllocator; }

const Setting *Request::allocator() const {
  const auto *Found = find_if(Enabled, isAllocator);
  return Found == Enabled.end() ? nullptr : Found;
}

bool Request::needsPlugin() const { return !all_of(Enabled, isAllocator); }

SmallVector<const char *, 0>
backstop::unwrapHostArgs(ArrayRef<const char *> Words) {
  SmallVector<const char *, 0> Unwrapped(Words);
  InputArgList Args = parseArgs(Words);
  for (const Arg *A : Args.filtered(OPT_Xarch_host, OPT_Xarch__))
    if (A->getOption().matches(OPT_Xarch_host) ||
        StringRef(A->getValue()) == "x86_64")
      Unwrapped[A->getIndex()] = "";
  return Unwrapped;
}

Expected<Request> backstop::parseRequest(const InputArgList &Args,
                                         ArrayRef<const char *> Words) {
  return Parser(Args, Words).parse();
}
