//===- VersionScript.cpp - Keep the runtime exported ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VersionScript.h"
#include "Object.h"
#include "Script.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

namespace {
struct Exports {
  /// The symbols are exported if a library's name starts with this.
  StringLiteral Library;
  /// The version by which the libraries of the link ask for the symbols.
  StringLiteral Version;
  StringLiteral Symbols;
};

/// The names to put under `global:`, by version.
using Additions = MapVector<StringRef, std::vector<StringRef>>;
} // namespace

static constexpr Exports AllExports[] = {
    {"libbackstop-rt.", "BACKSTOP", "__backstop_* __sanitizer_*"},
    {"libbackstop-dynamic-exe", "GLIBC_2.2.5",
     "abort __assert_fail arch_prctl mlockall mmap mmap64 mremap munmap "
     "setrlimit setrlimit64 "
     "shmat sigprocmask syscall"},
    {"libbackstop-dynamic-exe", "GLIBC_2.13", "prlimit prlimit64"},
    {"libbackstop-dynamic-exe", "GLIBC_2.32", "pthread_sigmask"},
    {"libbackstop-dynamic-exe", "GLIBC_2.34",
     "pthread_create thrd_create timer_create"},
    {"libbackstop-signals-dynamic-exe", "GLIBC_2.2.5",
     "sigaction signal sysv_signal __sysv_signal"},
    {"libbackstop-xom-dynamic-exe", "BACKSTOP", "__gmon_start__"},
    {"libbackstop-xom-dynamic-exe", "GLIBC_2.2.5", "sigprocmask"},
    {"libbackstop-xom-dynamic-exe", "GLIBC_2.32", "pthread_sigmask"},
    {"libbackstop-oscar-dynamic-exe", "GLIBC_2.2.5",
     "clone mmap mmap64 syscall"},
    {"libbackstop-oscar-dynamic-exe", "GLIBC_2.3.2", "__register_atfork"},
    {"libbackstop-oscar-dynamic-exe", "GLIBC_2.34", "_Fork"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.2.5",
     "malloc free cfree calloc realloc memalign posix_memalign valloc pvalloc "
     "malloc_usable_size malloc_trim malloc_stats mallopt mallinfo "
     "__libc_malloc __libc_free __libc_calloc __libc_realloc __libc_memalign "
     "__libc_valloc __libc_pvalloc __libc_mallopt __libc_mallinfo"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.2.5",
     "mlockall setrlimit setrlimit64"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.13", "prlimit prlimit64"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.10", "malloc_info"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.16", "aligned_alloc"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.26", "reallocarray"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.33", "mallinfo2"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.34", "dlopen dlmopen"},
    {"libbackstop-heap-dynamic-exe", "GLIBC_2.43",
     "free_sized free_aligned_sized"}};

/// Adds the names of versions and the patterns in \p Text to \p Words.
static void collectWords(StringRef Text, std::vector<StringRef> &Words) {
  while (skipBlanksAndComments(Text), !Text.empty()) {
    StringRef Word =
        Text.take_front(std::max<size_t>(Text.find_first_of(" \t\r\n{};"), 1));
    Text = Text.drop_front(Word.size());
    for (StringRef Label : {"global:", "local:", ":"})
      Word.consume_front(Label);
    Words.push_back(Word);
  }
}

/// A name that no pattern matches is best left without a version, because it
/// then answers to every version.
static Additions findAdditions(const Link &L, ArrayRef<StringRef> Words) {
  std::vector<GlobPattern> Patterns;
  for (StringRef Word : Words)
    if (Word.find_first_of("*?[") != StringRef::npos)
      if (auto Pattern = expectedToOptional(GlobPattern::create(Word)))
        Patterns.push_back(std::move(*Pattern));

  Additions Result;
  for (const Exports &Row : AllExports) {
    if (none_of(L.Inputs, [&](const Input &File) {
          return sys::path::filename(File.Path).starts_with(Row.Library);
        }))
      continue;
    for (StringRef Name : split(Row.Symbols, ' '))
      if (any_of(Patterns, [&](const auto &P) { return P.match(Name); }))
        Result[Row.Version].push_back(Name);
  }
  return Result;
}

/// Written as a pattern, a name gives way if the user lists it.
static std::string listAsPatterns(ArrayRef<StringRef> Names) {
  std::string Text;
  for (StringRef Name : Names)
    Text +=
        Name.ends_with("*")
            ? (" " + Name + ";").str()
            : (" " + Name.drop_back() + "[" + Name.take_back() + "];").str();
  return Text;
}

/// Returns whether \p Text starts with the label \p Name, and then drops that.
static bool consumeLabel(StringRef &Text, StringRef Name) {
  StringRef Rest = Text;
  skipBlanksAndComments(Rest);
  if (!Rest.consume_front(Name))
    return false;
  skipBlanksAndComments(Rest);
  if (!Rest.consume_front(":"))
    return false;
  Text = Rest;
  return true;
}

/// No line moves, so the linker's errors keep their line numbers.
static std::string amend(StringRef Script, const Additions &Wanted,
                         ArrayRef<StringRef> Words) {
  std::string Added;
  StringRef Rest = Script;
  skipBlanksAndComments(Rest);
  if (!Rest.consume_front("{")) {
    // The user's first version must stay the first, since the loader gives it
    // to references that name none.
    for (const auto &[Version, Names] : Wanted)
      if (!is_contained(Words, Version))
        Added += (" " + Version + " { global:" + listAsPatterns(Names) + " };")
                     .str();
    // The text may end in a comment, which then ends with its line.
    const bool MayEndInComment =
        Script.substr(Script.rfind('\n') + 1).contains('#');
    return Script.str() + (MayEndInComment ? "\n" : "") + Added;
  }

  // A node without a name must be the only one, and have each label once.
  if (StringRef Peek = Rest;
      !consumeLabel(Rest, "global") && consumeLabel(Peek, "local"))
    Added = " global:";
  for (ArrayRef<StringRef> Names : make_second_range(Wanted))
    Added += listAsPatterns(Names);
  return (Script.drop_back(Rest.size()) + Added + " " + Rest).str();
}

void ld::amendVersionScript(Link &L) {
  std::vector<StringRef> Words;
  for (const VersionScript &Script : L.VersionScripts)
    collectWords(Script.Text, Words);
  // A script that names the runtime has said what it wants.
  if (any_of(Words, [](StringRef W) { return W.starts_with("__backstop_"); }))
    return;
  Additions Wanted = findAdditions(L, Words);
  if (Wanted.empty())
    return;
  // GNU ld exports a name that libc has only if their versions are the same.
  for (ArrayRef<StringRef> Names : make_second_range(Wanted))
    for (StringRef Name : Names)
      L.AddedArgs.push_back(("--export-dynamic-symbol=" + Name).str());
  for (StringRef Version : make_first_range(Wanted))
    if (Version.starts_with("GLIBC_") && !is_contained(Words, Version))
      L.AddedVersions.insert(Version);
  auto [File, Text] = L.VersionScripts.back();
  File->Amendment = {Text, amend(Text, Wanted, Words)};
}

/// Returns the offsets in \p File of the symbols' versions that are \p
/// Unwanted.
static Expected<std::vector<uint64_t>>
findVersions(const object::ELFFile<ELFT> &File, const StringSet<> &Unwanted) {
  ELFT::ShdrRange Sections;
  if (Error E = File.sections().moveInto(Sections))
    return E;
  auto OfType = [&](unsigned Type) {
    return find_if(Sections, [&](const auto &S) { return S.sh_type == Type; });
  };
  const auto *Table = OfType(ELF::SHT_GNU_versym);
  const auto *Definitions = OfType(ELF::SHT_GNU_verdef);
  std::vector<uint64_t> Offsets;
  if (Table == Sections.end() || Definitions == Sections.end())
    return Offsets;

  std::vector<object::VerDef> Versions;
  ArrayRef<ELFT::Versym> Entries;
  if (Error E = joinErrors(
          File.getVersionDefinitions(*Definitions).moveInto(Versions),
          File.getSectionContentsAsArray<ELFT::Versym>(*Table).moveInto(
              Entries)))
    return E;
  for (const object::VerDef &Version : Versions)
    if (Unwanted.contains(Version.Name))
      for (auto [Index, Entry] : enumerate(Entries))
        if (Entry.vs_index == Version.Ndx)
          Offsets.push_back(Table->sh_offset + Index * sizeof(Entry));
  return Offsets;
}

Error ld::removeAddedVersions(const Link &L) {
  if (L.AddedVersions.empty() || !sys::fs::is_regular_file(L.Output))
    return Error::success();
  auto Bytes = WriteThroughMemoryBuffer::getFile(L.Output);
  if (!Bytes)
    return createFileError(L.Output, Bytes.getError());
  // The linker may have been asked for another format.
  StringRef Contents((*Bytes)->getBufferStart(), (*Bytes)->getBufferSize());
  auto File = expectedToOptional(object::ELFFile<ELFT>::create(Contents));
  if (!File || !File->getHeader().checkMagic())
    return Error::success();
  Expected<std::vector<uint64_t>> Offsets =
      findVersions(*File, L.AddedVersions);
  if (!Offsets)
    return createFileError(L.Output, Offsets.takeError());
  for (uint64_t Offset : *Offsets)
    support::endian::write16le((*Bytes)->getBufferStart() + Offset,
                               ELF::VER_NDX_GLOBAL);
  return Error::success();
}
