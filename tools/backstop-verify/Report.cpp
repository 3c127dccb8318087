//===- Report.cpp - Print a verdict ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "StartUp.h"
#include "abi/Sections.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

/// For each standing, its words and its key in JSON.
static constexpr std::pair<StringLiteral, StringLiteral> Standings[] = {
    {"protected", "protected"},
    {"elided", "elided"},
    {"opted out", "opted_out"},
    {"not protectable", "not_protectable"},
    {"without the flag", "without_flag"},
    {"support", "support"}};
static_assert(std::size(Standings) == NumStandings);

std::string backstop::verify::escapeControls(StringRef Text) {
  std::string Result;
  for (size_t I = 0; I < Text.size(); ++I) {
    // UTF-8 has a second range of controls, from U+0080 to U+009F.
    StringRef Pair = Text.substr(I, 2);
    bool IsWide = Pair >= "\xc2\x80" && Pair <= "\xc2\x9f";
    if (IsWide)
      Result += formatv("\\xc2\\x{0:x-2}", uint8_t(Text[++I]));
    else if (isASCII(Text[I]) && !isPrint(Text[I]))
      Result += formatv("\\x{0:x-2}", uint8_t(Text[I]));
    else
      Result += Text[I];
  }
  return Result;
}

static std::string titleOf(const Function &F) {
  return F.Name.empty() ? formatv("function at {0:x}", F.Code.Begin).str()
                        : demangle(F.Name);
}

static bool isIgnored(const Function *F, const Policy &Wanted) {
  return F && any_of(Wanted.Ignored, [&](const GlobPattern &Pattern) {
           return (!F->Name.empty() && Pattern.match(F->Name)) ||
                  Pattern.match(titleOf(*F));
         });
}

Report::Report(const Program &P, Verdict Checked, const Policy &Wanted)
    : P(P), Unproved(std::move(Checked.Unproved)) {
  for (const Finding &F : Checked.Faults)
    (isIgnored(F.Where, Wanted) ? Ignored : Faults).push_back(F);
  for (Mechanism M : CheckedMechanisms) {
    Table &T = Tables.emplace_back();
    T.Of = M;
    T.IsPresent = any_of(P.functions(), [&](const Function &F) {
      return F.claim(M).has_value();
    });
    if (T.IsPresent) {
      for (const Function &F : P.functions()) {
        Status S = statusOf(P, F, M);
        T.Functions[unsigned(S.Kind)].emplace_back(&F, std::move(S.Detail));
      }
    }
    if (is_contained(Wanted.Required, M))
      require(T, Wanted);
  }
  if (P.file().Records.empty())
    Unmet.push_back(formatv("There are no function records. The file was built "
                            "without Backstop, or its section {0} was removed.",
                            sections::Records));
}

/// Why \p F, which has the standing \p Kind, does not meet a requirement of
/// \p M. Empty if it does.
static std::string whyUnmet(const Program &P, const Function &F, Mechanism M,
                            Standing Kind, bool MayBePiece) {
  if (Kind == Standing::WithoutFlag) {
    if (F.isRecorded())
      return titleOf(F) + " was built without it";
    if (uint64_t Rest = skipStartUpCode(P, F); Rest != F.Code.Begin)
      return formatv("the code at {0:x}, which runs on from the start-up code "
                     "in {1}, was built without it",
                     Rest, titleOf(F));
    if (MayBePiece && F.Name.empty())
      return titleOf(F) + " has no record: it is a piece of a function that "
                          "is split over sections, or was built without it";
    if (P.file().IsKernel)
      return titleOf(F) + " was built without it, or is assembly";
    if (P.file().RuntimeFunctions.empty())
      return titleOf(F) + " was built without it, or is part of the runtime";
    return titleOf(F) + " was built without it";
  }
  // Even an opt-out, whose record may be that of an empty neighbour.
  if (F.IsScattered)
    return titleOf(F) + " is split over sections, and was not checked; build "
                        "it without -fbasic-block-sections and "
                        "-fsplit-machine-functions";
  if (std::optional<Claim> Said = F.applied(M);
      Said && M == Mechanism::XOM && !hasKnownChecks(P.file(), *Said))
    return titleOf(F) + " has freestanding checks, which cannot be verified; "
                        "build it without -ffreestanding";
  return "";
}

/// This code differs with each build of the compiler's runtime, and a name is
/// no evidence, so only the user can vouch for it.
static constexpr StringLiteral CPUModelAdvice =
    "target_clones and __builtin_cpu_supports link __cpu_indicator_init and "
    "its helpers from the compiler's runtime, which is not protected; to "
    "accept them, pass --ignore=__cpu_indicator_init and an --ignore for each "
    "helper, in libgcc --ignore='*_cpu_feature*' "
    "--ignore='get_available_features*'";

void Report::require(const Table &T, const Policy &Wanted) {
  auto With = [&](Standing S) { return ArrayRef(T.Functions[unsigned(S)]); };
  if (With(Standing::Protected).empty() && With(Standing::Elided).empty()) {
    Unmet.push_back(
        formatv("{0} is required, but no function has it", nameOf(T.Of)));
    return;
  }
  bool HasPieces =
      any_of(P.functions(), [](const Function &F) { return F.IsScattered; });
  for (auto [Kind, Functions] : enumerate(T.Functions)) {
    for (const Function *F : make_first_range(Functions)) {
      std::string Why = whyUnmet(P, *F, T.Of, Standing(Kind), HasPieces);
      if (Why.empty() || isIgnored(F, Wanted))
        continue;
      Unmet.push_back(formatv("{0} is required, but {1}", nameOf(T.Of), Why));
      if (!F->isRecorded() && Warnings.empty())
        advise();
      if (F->Name == "__cpu_indicator_init" &&
          !is_contained(Warnings, CPUModelAdvice))
        Warnings.emplace_back(CPUModelAdvice);
    }
  }
}

/// Says what to do if the file tells too little of the code that has no record.
void Report::advise() {
  if (P.file().RuntimeFunctions.empty() && !P.file().IsKernel)
    Warnings.push_back(formatv(
        "the section {0} is missing, so any code of Backstop's runtime counts "
        "as the program's; link with this version of Backstop, and give "
        "llvm-strip --keep-section='*backstop*'",
        sections::RuntimeList));
  if (!P.file().HasSymbols)
    Warnings.emplace_back(
        "there are no symbols; for names, verify the file before stripping");
}

std::string Report::instructionAt(const Finding &F) const {
  return F.Where ? P.decoder().print(P.file().bytesAt(F.Address), F.Address)
                 : "";
}

/// Prints the first \p Limit of \p Items, and how many are left.
template <typename Items, typename Printer>
static void printSome(raw_ostream &Out, const Items &All, size_t Limit,
                      StringRef Indent, Printer Print) {
  for (const auto &Each : ArrayRef(All).take_front(Limit))
    Print(Each);
  if (All.size() > Limit)
    Out << Indent << "and " << All.size() - Limit
        << " more, which --all lists\n";
}

void Report::printTable(raw_ostream &Out, const Table &T, size_t Limit) const {
  Out << nameOf(T.Of) << ": ";
  if (!T.IsPresent) {
    Out << "not used\n";
    return;
  }
  auto Count = [&](Standing S) { return T.Functions[unsigned(S)].size(); };
  Out << formatv("covers {0} of {1} functions\n",
                 Count(Standing::Protected) + Count(Standing::Elided),
                 P.functions().size() - Count(Standing::Support));
  for (auto [Kind, Functions] : enumerate(T.Functions)) {
    std::map<StringRef, std::vector<const Function *>> ByDetail;
    for (const auto &[F, Detail] : Functions)
      ByDetail[Detail].push_back(F);
    for (const auto &[Detail, Group] : ByDetail) {
      Out << formatv("{0,7} ", Group.size());
      if (Standing(Kind) != Standing::WithoutFlag)
        Out << Standings[Kind].first << ": ";
      Out << Detail << '\n';
      if (Standing(Kind) != Standing::Protected &&
          (Standing(Kind) != Standing::Support || Limit == SIZE_MAX))
        printSome(Out, Group, Limit, "          ", [&](const Function *F) {
          Out << "          " << escapeControls(titleOf(*F)) << '\n';
        });
    }
  }
}

void Report::print(raw_ostream &Out, bool ListsAll) const {
  size_t Limit = ListsAll ? SIZE_MAX : 10;
  for (const Table &T : Tables)
    printTable(Out, T, Limit);
  auto PrintFindings = [&](StringRef Label, ArrayRef<Finding> Findings) {
    printSome(Out, Findings, Limit, "", [&](const Finding &F) {
      Out << formatv("{0}: {1}: {2}: {3}\n  {4:x}  {5}\n", Label, nameOf(F.Of),
                     F.Where ? escapeControls(titleOf(*F.Where)) : "layout",
                     F.What, F.Address, instructionAt(F));
    });
  };
  PrintFindings("unproved", Unproved);
  PrintFindings("ignored", Ignored);
  PrintFindings("fault", Faults);
  for (const std::string &Text : Warnings)
    Out << "warning: " << Text << '\n';
  printSome(Out, Unmet, Limit, "", [&](const std::string &Text) {
    Out << "unmet: " << escapeControls(Text) << '\n';
  });
  Out << formatv("{0}: {1} faults, {2} unmet, {3} unproved\n",
                 passes() ? "PASS" : "FAIL", Faults.size(), Unmet.size(),
                 Unproved.size());
}

/// Symbols need not be UTF-8.
static json::Value text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

static json::Value nameInJSON(const Function *F) {
  return F && !F->Name.empty() ? text(F->Name) : nullptr;
}

void Report::printJSON(raw_ostream &Out) const {
  json::Object Mechanisms;
  for (const Table &T : Tables) {
    if (!T.IsPresent)
      continue;
    json::Object ByStanding;
    for (auto [Names, Functions] : zip_equal(Standings, T.Functions)) {
      json::Array List;
      for (const auto &[F, Detail] : Functions)
        List.push_back(json::Object{{"name", nameInJSON(F)},
                                    {"address", F->Code.Begin},
                                    {"size", F->Code.size()},
                                    {"detail", Detail}});
      ByStanding[Names.second] = std::move(List);
    }
    Mechanisms[nameOf(T.Of)] = std::move(ByStanding);
  }
  auto ListOf = [&](ArrayRef<Finding> Findings) {
    json::Array List;
    for (const Finding &F : Findings)
      List.push_back(json::Object{{"mechanism", nameOf(F.Of)},
                                  {"function", nameInJSON(F.Where)},
                                  {"address", F.Address},
                                  {"instruction", instructionAt(F)},
                                  {"message", F.What}});
    return List;
  };
  json::Value Whole =
      json::Object{{"version", 1},
                   {"passes", passes()},
                   {"mechanisms", std::move(Mechanisms)},
                   {"faults", ListOf(Faults)},
                   {"ignored", ListOf(Ignored)},
                   {"unproved", ListOf(Unproved)},
                   {"unmet", json::Array(map_range(Unmet, text))},
                   {"warnings", json::Array(Warnings)}};
  Out << formatv("{0:2}\n", Whole);
}
