//===- Plan.cpp - Find the split symbols that have left their functions ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "abi/Sections.h"
#include "abi/Symbols.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Demangle/Demangle.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

namespace {
using Place = std::pair<unsigned, uint64_t>;

class Planner {
public:
  Planner(const Object &File, const Link &L,
          const DefinitionCounts &Definitions);

  Expected<Plan> run();

private:
  const Symbol *sibling(const Symbol &S, StringRef Suffix) const;
  const Symbol *targetOf(const Symbol &Thunk) const;
  const Symbol *functionOf(const Symbol &Entry);
  bool mayBeReplaced(const Symbol &Function) const;
  bool isCalled(const Symbol &Entry);
  void makePrivate(const Symbol &S);
  Error checkEntry(const Symbol &Entry);
  void checkThunk(const Symbol &Thunk);
  Error checkCallees(unsigned Section);
  void findGlobalized();

  const Object &File;
  const Link &L;
  const DefinitionCounts &Definitions;
  DenseMap<StringRef, const Symbol *> ByName;
  /// Thunks are listed by their second names.
  std::vector<const Symbol *> Functions, Splits, Thunks;
  DenseMap<Place, const Symbol *> ThunkAt;
  bool AreFunctionsSorted = false;
  /// The symbols that code refers to. This is empty until it is needed.
  DenseSet<const Symbol *> Called;
  Plan Result;
};
} // namespace

/// The g of g.split or g.thunk.
static StringRef stemOf(const Symbol &S) { return S.Name.rsplit('.').first; }

static bool covers(const Symbol &Function, const Symbol &Entry) {
  uint64_t Offset = Entry.Raw->st_value - Function.Raw->st_value;
  return Function.Section == Entry.Section &&
         (!Offset || Offset < Function.Raw->st_size);
}

static Error reportPartialLink(const Twine &Damage) {
  return createStringError(
      "a partial link without Backstop has " + Damage +
      "; make that link with 'backstop-clang -fsanitize=splitstack -r'");
}

static Error reportMerge(const Symbol &One, const Symbol &Other) {
  return reportPartialLink("merged the split-stack calls to '" +
                           demangle(One.Name) + "' with those to '" +
                           demangle(Other.Name) +
                           "', which objcopy or --wrap had set apart");
}

Planner::Planner(const Object &File, const Link &L,
                 const DefinitionCounts &Definitions)
    : File(File), L(L), Definitions(Definitions) {
  for (const Symbol &S : File.Symbols) {
    if (S.isLocal() && !S.isFunction())
      continue;
    // Local symbols come first, so a global one of the same name wins.
    if (const Symbol *&Known = ByName[S.Name];
        !Known || Known->isLocal() || S.Section)
      Known = &S;
    if (!S.isFunction())
      continue;
    if (S.Name.ends_with(symbols::SplitSuffix)) {
      Splits.push_back(&S);
    } else if (S.Name.ends_with(".thunk")) {
      Thunks.push_back(&S);
      ThunkAt[S.place()] = &S;
    } else {
      Functions.push_back(&S);
    }
  }
}

/// The symbol with the stem of \p S and the suffix \p Suffix, if there is one.
const Symbol *Planner::sibling(const Symbol &S, StringRef Suffix) const {
  SmallString<128> Name({stemOf(S), Suffix});
  return ByName.lookup(Name);
}

const Symbol *Planner::targetOf(const Symbol &Thunk) const {
  const Symbol *Target = nullptr;
  for (const ELFT::Rela &Each : File.relocationsOf(Thunk.Section))
    if (Each.r_offset - Thunk.Raw->st_value < Thunk.Raw->st_size &&
        (!Target || Target->Name.starts_with(symbols::SplitStackPrefix)))
      if (const Symbol &S = File.targetOf(Each);
          !Target || !S.Name.starts_with(symbols::SplitStackPrefix))
        Target = &S;
  return Target;
}

/// The symbol that the object's calls to \p Entry would name without the split
/// stack. It is null if that has been stripped.
const Symbol *Planner::functionOf(const Symbol &Entry) {
  const Symbol *Namesake = sibling(Entry, "");
  if (Namesake && covers(*Namesake, Entry))
    return Namesake;

  // A renamed function is the one at this place that has no entry of its own.
  if (!std::exchange(AreFunctionsSorted, true))
    sort(Functions, [](const Symbol *A, const Symbol *B) {
      return std::pair(A->place(), A->Index) < std::pair(B->place(), B->Index);
    });
  auto After = partition_point(
      Functions, [&](const Symbol *S) { return S->place() <= Entry.place(); });
  for (const Symbol *S : reverse(make_range(Functions.begin(), After))) {
    if (!covers(*S, Entry))
      break;
    const Symbol *Own = ByName.lookup((S->Name + symbols::SplitSuffix).str());
    if (!Own || !covers(*S, *Own))
      return S;
  }
  // A partial link may have given the name to another definition.
  return Namesake && !Namesake->isLocal() ? Namesake : nullptr;
}

/// Whether the linker may bind the object's own references to \p Function to
/// another definition.
bool Planner::mayBeReplaced(const Symbol &Function) const {
  if (Function.isLocal())
    return false;
  // GNU ld wraps only the references that an object leaves undefined.
  if (L.Assigned.contains(Function.Name) ||
      (L.IsLLD && L.Wrapped.contains(Function.Name)))
    return true;
  // The compiler gives a weak function an entry only if it is inline. Then it
  // is in a group, and any other weak copy is as good.
  if (Function.isWeak())
    return !File.GroupOf[Function.Section] ||
           Definitions.contains(Function.Name);
  return L.AllowsMultipleDefinitions && Definitions.lookup(Function.Name) > 1;
}

bool Planner::isCalled(const Symbol &Entry) {
  if (Called.empty()) {
    Called.insert(nullptr);
    for (auto [Index, Section] : enumerate(File.Sections))
      if (Section.sh_flags & ELF::SHF_EXECINSTR)
        for (const ELFT::Rela &Each : File.relocationsOf(Index))
          Called.insert(&File.targetOf(Each));
  }
  return Called.contains(&Entry);
}

void Planner::makePrivate(const Symbol &S) {
  Result.Private.insert(&S);
  if (unsigned Group = File.GroupOf[S.Section])
    Result.KeptGroups.insert(Group);
}

Error Planner::checkEntry(const Symbol &Entry) {
  const Symbol *Function = functionOf(Entry);
  // A partial link has joined the callers of this thunk with the entry's own.
  if (const Symbol *Thunk = sibling(Entry, ".thunk"); Thunk && Thunk->Section)
    if (const Symbol *Target = targetOf(*Thunk);
        Function && Target && Target != Function && isCalled(Entry))
      return reportMerge(*Target, *Function);

  bool IsWrapped = Function && L.Wrapped.contains(Function->Name);
  bool IsReplaced =
      Function && (!covers(*Function, Entry) || mayBeReplaced(*Function));
  bool IsRightForOthers = Function && Function->Name == stemOf(Entry) &&
                          !Function->isLocal() && !IsWrapped;
  // A local entry is lost if the linker keeps another copy of its group.
  if (IsReplaced ||
      (Entry.isLocal() ? File.GroupOf[Entry.Section] : !IsRightForOthers))
    makePrivate(Entry);
  if (IsReplaced && isCalled(Entry)) {
    bool EscapesWrap = IsWrapped && !L.IsLLD && !Function->Raw->isUndefined();
    Result.Redirected.emplace_back(
        &Entry, ((EscapesWrap ? "__real_" : "") + Function->Name).str());
  }
  return Error::success();
}

/// The linker keeps one group of this name, which must then do for all.
void Planner::checkThunk(const Symbol &Thunk) {
  const Symbol *Target = targetOf(Thunk);
  if (!Target)
    return;
  const Symbol *Split = sibling(Thunk, symbols::SplitSuffix);
  bool ProvidesSplit = Split && Split->Section && !Split->isLocal() &&
                       !Result.Private.contains(Split);
  bool EscapesWrap = Target->Section && L.Wrapped.contains(Target->Name);
  if (!ProvidesSplit || Target->Name != stemOf(Thunk) || Target->isLocal() ||
      EscapesWrap)
    makePrivate(Thunk);
}

/// Each file lists its thunks with their targets. A partial link joins the
/// lists but keeps one thunk of each name, which must have served all the
/// files.
Error Planner::checkCallees(unsigned Section) {
  std::vector<ELFT::Rela> Pairs = File.relocationsOf(Section);
  for (size_t I = 0; I + 1 < Pairs.size(); I += 2) {
    const Symbol &Thunk = File.targetOf(Pairs[I]);
    const Symbol &Callee = File.targetOf(Pairs[I + 1]);
    if (Thunk.Section) {
      if (const Symbol *Target = targetOf(Thunk); Target && Target != &Callee)
        return reportMerge(Callee, *Target);
      continue;
    }
    // A thunk that nothing calls may have been collected as garbage.
    const Symbol *Split = sibling(Thunk, symbols::SplitSuffix);
    if (isCalled(File.Symbols.front()) ||
        (Split && !Split->Section && isCalled(*Split)))
      return reportPartialLink("lost the split-stack calls to '" +
                               demangle(Callee.Name) +
                               "', after objcopy made symbols local");
  }
  return Error::success();
}

/// Reads the function records, which docs/internals/abi.md describes.
void Planner::findGlobalized() {
  DenseMap<Place, const Symbol *> Suspects;
  for (const Symbol *S : Functions)
    if (!S->isLocal() &&
        !ByName.contains(SmallString<128>({S->Name, symbols::SplitSuffix})))
      Suspects[S->place()] = S;
  if (Suspects.empty())
    return;
  constexpr uint64_t MechanismToAddress = 7;
  constexpr uint8_t SplitStackWithOneEntry[] = {3, 2};
  for (auto [Index, Section] : enumerate(File.Sections)) {
    if (!File.nameOf(Section).ends_with("backstop.functions"))
      continue;
    ArrayRef<uint8_t> Records = File.contentsOf<uint8_t>(Section);
    for (const ELFT::Rela &Address : File.relocationsOf(Index)) {
      if (Address.r_offset < MechanismToAddress ||
          Address.r_offset > Records.size() ||
          !equal(Records.slice(Address.r_offset - MechanismToAddress, 2),
                 SplitStackWithOneEntry))
        continue;
      auto [Code, Offset] = File.targetOf(Address).place();
      if (const Symbol *S = Suspects.lookup({Code, Offset + Address.r_addend}))
        Result.Globalized.push_back(S);
    }
  }
}

Expected<Plan> Planner::run() {
  for (auto [Index, Section] : enumerate(File.Sections))
    if ((Section.sh_flags & ELF::SHF_EXCLUDE) &&
        File.nameOf(Section) == sections::Callees)
      if (Error E = checkCallees(Index))
        return E;
  for (const Symbol *S : Splits)
    if (!ThunkAt.contains(S->place()))
      if (Error E = checkEntry(*S))
        return E;
  for (const Symbol *Thunk : Thunks)
    checkThunk(*Thunk);
  for (const Symbol *S : Splits)
    if (Result.Private.contains(ThunkAt.lookup(S->place())))
      makePrivate(*S);
  findGlobalized();
  return std::move(Result);
}

Expected<Plan> ld::planRepair(const Object &File, const Link &L,
                              const DefinitionCounts &Definitions) {
  // Every protected object refers to the runtime's start-up.
  if (none_of(File.Symbols, [](const Symbol &S) {
        return S.Name.starts_with(symbols::SplitStackPrefix) && !S.Section;
      }))
    return Plan();
  return Planner(File, L, Definitions).run();
}
