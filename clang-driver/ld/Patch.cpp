//===- Patch.cpp - Carry out a plan on a copy of an object ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patch.h"
#include "abi/Symbols.h"
#include "llvm/Demangle/Demangle.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;
using namespace llvm::ELF;

namespace {
class Editor {
public:
  explicit Editor(const Object &File);

  /// Returns the copy of the symbol, for further changes.
  ELFT::Sym &rename(const Symbol &S, const Twine &Name);
  /// Adds a hidden symbol at the place of \p Model, and returns its index.
  unsigned addSymbol(const Twine &Name, const Symbol &Model);
  void keepGroup(unsigned Group);
  /// Applies \p NewIndex to the symbols that code refers to. Returns false if
  /// the relocations are in a form that cannot be changed in place.
  bool retarget(const DenseMap<unsigned, unsigned> &NewIndex);
  std::string finish();

private:
  /// The bytes of the copy that correspond to \p Original.
  template <typename T> T &copyOf(const T &Original) {
    ptrdiff_t Offset =
        reinterpret_cast<const char *>(&Original) - File.bytes().data();
    return *reinterpret_cast<T *>(&Bytes[Offset]);
  }
  template <typename T>
  void replace(const ELFT::Shdr &Section, const std::vector<T> &Contents);
  unsigned addName(const Twine &Name);

  const Object &File;
  const ELFT::Shdr &NameTable;
  std::string Bytes;
  std::vector<char> Names;
  std::vector<ELFT::Sym> Symbols;
  std::vector<ELFT::Word> Indices;
};
} // namespace

Editor::Editor(const Object &File)
    : File(File), NameTable(File.Sections[File.SymbolTable->sh_link]),
      Bytes(File.bytes()), Names(File.contentsOf<char>(NameTable)),
      Symbols(File.contentsOf<ELFT::Sym>(*File.SymbolTable)) {
  if (File.IndexTable)
    Indices = File.contentsOf<ELFT::Word>(*File.IndexTable);
  Indices.resize(Symbols.size());
}

unsigned Editor::addName(const Twine &Name) {
  unsigned Offset = Names.size();
  append_range(Names, Name.str());
  Names.push_back('\0');
  return Offset;
}

ELFT::Sym &Editor::rename(const Symbol &S, const Twine &Name) {
  Symbols[S.Index].st_name = addName(Name);
  return Symbols[S.Index];
}

unsigned Editor::addSymbol(const Twine &Name, const Symbol &Model) {
  ELFT::Sym &New = Symbols.emplace_back(*Model.Raw);
  New.st_name = addName(Name);
  New.st_size = 0;
  New.setBinding(STB_GLOBAL);
  New.setVisibility(STV_HIDDEN);
  Indices.push_back(Indices[Model.Index]);
  return Symbols.size() - 1;
}

void Editor::keepGroup(unsigned Group) {
  copyOf(File.contentsOf<ELFT::Word>(File.Sections[Group]).front()) &=
      ~GRP_COMDAT;
}

bool Editor::retarget(const DenseMap<unsigned, unsigned> &NewIndex) {
  for (const ELFT::Shdr &Table : File.Sections) {
    if (Table.sh_type == SHT_CREL)
      return false;
    if (Table.sh_type != SHT_RELA || Table.sh_info >= File.Sections.size() ||
        !(File.Sections[Table.sh_info].sh_flags & SHF_EXECINSTR))
      continue;
    for (const ELFT::Rela &Each : File.contentsOf<ELFT::Rela>(Table))
      if (unsigned Index = NewIndex.lookup(File.targetOf(Each).Index))
        copyOf(Each).setSymbol(Index, /*IsMips64EL=*/false);
  }
  return true;
}

template <typename T>
void Editor::replace(const ELFT::Shdr &Section,
                     const std::vector<T> &Contents) {
  Bytes.resize(alignTo(Bytes.size(), alignof(uint64_t)));
  size_t Size = Contents.size() * sizeof(T);
  copyOf(Section).sh_offset = Bytes.size();
  copyOf(Section).sh_size = Size;
  Bytes.append(reinterpret_cast<const char *>(Contents.data()), Size);
}

std::string Editor::finish() {
  replace(NameTable, Names);
  replace(*File.SymbolTable, Symbols);
  if (File.IndexTable)
    replace(*File.IndexTable, Indices);
  return std::move(Bytes);
}

Expected<Patched> ld::patch(const Object &File, const Plan &P, StringRef Tag) {
  Editor Copy(File);
  Patched Result;
  for (const Symbol *S : P.Private) {
    auto [Stem, Suffix] = S->Name.rsplit('.');
    Copy.rename(*S, Stem + "." + Tag + "." + Suffix);
  }
  for (unsigned Group : P.KeptGroups)
    Copy.keepGroup(Group);

  DenseMap<unsigned, unsigned> NewIndex;
  const Symbol &Undefined = File.Symbols.front();
  for (const auto &[Entry, Target] : P.Redirected) {
    std::string Name = (Target + "." + Tag + "." + Twine(Entry->Index)).str();
    NewIndex[Entry->Index] =
        Copy.addSymbol(Name + symbols::SplitSuffix, Undefined);
    Result.Forwarders.push_back({Name, Target});
  }
  if (!NewIndex.empty() && !Copy.retarget(NewIndex))
    return createStringError(
        "the link may replace '" + demangle(P.Redirected.front().second) +
        "', but the split-stack calls to it cannot follow, because their "
        "relocations are compressed; compile this file without '-Wa,--crel'");

  // A forwarder has both entries, and takes over the function's name.
  for (const Symbol *S : P.Globalized) {
    std::string Body = (S->Name + "." + Tag).str();
    Copy.rename(*S, Body).setVisibility(STV_HIDDEN);
    Copy.addSymbol(Body + symbols::SplitSuffix, *S);
    Result.Forwarders.push_back({S->Name.str(), Body, S->isWeak(),
                                 S->Raw->getVisibility(),
                                 /*CallsSplitEntry=*/true});
  }
  Result.Bytes = Copy.finish();
  return Result;
}
