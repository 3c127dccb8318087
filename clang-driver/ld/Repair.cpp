//===- Repair.cpp - Replace the inputs whose split symbols are wrong ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Repair.h"
#include "Patch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/IRObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

namespace {
/// A file on the command line, or a member of an archive.
struct Member {
  /// For a member of a thin archive, this is the path of its file.
  std::string Name;
  StringRef Bytes;
  std::optional<Object> Tables = std::nullopt;
  /// The repaired copy, followed by its forwarders if it has any.
  std::vector<std::string> Repaired = {};
};

struct Contents {
  Input *File;
  /// This is null if the file is its own only member.
  std::unique_ptr<object::Archive> Archive = nullptr;
  std::vector<Member> Members = {};
  /// The archives that hold members of a thin one, by path.
  StringMap<object::OwningBinary<object::Binary>> Nested = {};
  /// A member of a thin archive whose file is gone. GNU ld may not need it.
  std::string Missing = {};
};

class Repairer {
public:
  Repairer(Link &L, ArrayRef<std::string> Compiler, Scratch &Files)
      : L(L), Compiler(Compiler), Files(Files) {}

  Error run();

private:
  void readSymbols(Member &M);
  Error repair(Member &M);
  Error replaceArchive(const Contents &C);
  Error replace(const Contents &C);

  Link &L;
  ArrayRef<std::string> Compiler;
  Scratch &Files;
  DefinitionCounts Definitions;
  unsigned NumRepaired = 0;
};
} // namespace

/// GNU ar lets a thin archive refer to a member of an ordinary one, by the name
/// /NAME-OFFSET:MEMBER-OFFSET. LLVM does not read those.
static Expected<MemoryBufferRef> readNestedMember(Contents &C, StringRef Name) {
  auto [NameField, MemberField] = Name.drop_front().rtrim().split(':');
  size_t NameOffset = 0, MemberOffset = 0;
  if (NameField.getAsInteger(10, NameOffset) ||
      MemberField.getAsInteger(10, MemberOffset))
    return createStringError("malformed member name '" + Name + "'");
  SmallString<128> Path(
      C.Archive->getStringTable().substr(NameOffset).split("/\n").first);
  sys::path::make_absolute(sys::path::parent_path(C.File->Path), Path);

  object::OwningBinary<object::Binary> &Nested = C.Nested[Path];
  if (!Nested.getBinary())
    if (Error E = object::createBinary(Path).moveInto(Nested))
      return createFileError(Path, std::move(E));
  Error Failure = Error::success();
  if (auto *Archive = dyn_cast<object::Archive>(Nested.getBinary()))
    for (const object::Archive::Child &Child : Archive->children(Failure))
      if (Child.getChildOffset() == MemberOffset) {
        consumeError(std::move(Failure));
        return Child.getMemoryBufferRef();
      }
  consumeError(std::move(Failure));
  return createStringError("'" + Path + "' has changed since it was added");
}

static Error addMember(Contents &C, const object::Archive::Child &Child) {
  StringRef RawName;
  if (Error E = Child.getRawName().moveInto(RawName))
    return E;
  bool IsThin = C.Archive->isThin();
  bool IsNested = IsThin && RawName.starts_with("/") && RawName.contains(':');
  std::string Path;
  if (IsThin && !IsNested) {
    if (Error E = Child.getFullName().moveInto(Path))
      return E;
    if (!sys::fs::exists(Path)) {
      C.Missing = Path;
      return Error::success();
    }
  }
  Expected<MemoryBufferRef> Data =
      IsNested ? readNestedMember(C, RawName) : Child.getMemoryBufferRef();
  if (!Data)
    return Data.takeError();
  C.Members.push_back({Path.empty() ? Data->getBufferIdentifier().str() : Path,
                       Data->getBuffer()});
  return Error::success();
}

static Error readMembers(Contents &C) {
  MemoryBufferRef Buffer = *C.File->Contents;
  if (identify_magic(Buffer.getBuffer()) != file_magic::archive) {
    C.Members.push_back({C.File->Path, Buffer.getBuffer()});
    return Error::success();
  }
  if (Error E = object::Archive::create(Buffer).moveInto(C.Archive))
    return E;
  Error Failure = Error::success();
  for (const object::Archive::Child &Child : C.Archive->children(Failure))
    if (Error E = addMember(C, Child))
      return joinErrors(std::move(Failure), std::move(E));
  return Failure;
}

/// A member that cannot be read is left for the linker to report.
void Repairer::readSymbols(Member &M) {
  file_magic Kind = identify_magic(M.Bytes);
  if (Kind == file_magic::bitcode) {
    if (auto Table =
            expectedToOptional(object::readIRSymtab({M.Bytes, M.Name})))
      for (const irsymtab::Symbol &S : Table->TheReader.symbols())
        if (!S.isUndefined() && !S.isWeak() && S.isGlobal())
          ++Definitions[S.getName()];
  } else if (Kind == file_magic::elf_relocatable) {
    M.Tables = expectedToStdOptional(Object::read(M.Bytes));
    if (M.Tables)
      for (const Symbol &S : M.Tables->Symbols)
        if (!S.Raw->isUndefined() && !S.isWeak() && !S.isLocal())
          ++Definitions[S.Name];
  }
}

Error Repairer::repair(Member &M) {
  if (!M.Tables)
    return Error::success();
  Expected<Plan> P = planRepair(*M.Tables, L, Definitions);
  if (!P || P->empty())
    return P.takeError();
  // The names must also differ from those that an earlier partial link chose.
  std::string Tag = utohexstr(xxh3_64bits(M.Bytes) + NumRepaired++, true);
  Expected<Patched> Copy = patch(*M.Tables, *P, Tag);
  if (!Copy)
    return Copy.takeError();
  M.Repaired.push_back(std::move(Copy->Bytes));
  if (Copy->Forwarders.empty())
    return Error::success();
  return compileForwarders(Copy->Forwarders, Compiler, Files)
      .moveInto(M.Repaired.emplace_back());
}

/// Forwarders become members too, so they are linked only if they are needed.
Error Repairer::replaceArchive(const Contents &C) {
  if (!C.Missing.empty())
    return createFileError(
        C.File->Path,
        createStringError("its member '" + C.Missing + "' does not exist"));
  bool IsThin = C.Archive->isThin() && C.Nested.empty();
  std::deque<std::string> Names;
  std::vector<NewArchiveMember> Members;
  for (const Member &M : C.Members) {
    if (M.Repaired.empty()) {
      SmallString<128> Name(M.Name);
      if (IsThin)
        std::ignore = sys::fs::make_absolute(Name);
      else
        Name = sys::path::filename(M.Name);
      Members.emplace_back(MemoryBufferRef(M.Bytes, Names.emplace_back(Name)));
    }
    for (StringRef Bytes : M.Repaired) {
      std::string &Name = Names.emplace_back(sys::path::filename(M.Name));
      if (IsThin)
        if (Error E = Files.write(M.Name, Bytes).moveInto(Name))
          return E;
      Members.emplace_back(MemoryBufferRef(Bytes, Name));
    }
  }
  // The index covers bitcode, whose inline assembly may define symbols.
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmParser();
  auto Copy = writeArchiveToBuffer(Members, SymtabWritingMode::NormalSymtab,
                                   object::Archive::K_GNU,
                                   /*Deterministic=*/true, IsThin);
  if (!Copy)
    return createFileError(C.File->Path, Copy.takeError());
  return Files.write(C.File->Path, (*Copy)->getBuffer())
      .moveInto(C.File->Replacement.emplace_back());
}

Error Repairer::replace(const Contents &C) {
  if (all_of(C.Members, [](const Member &M) { return M.Repaired.empty(); }))
    return Error::success();
  if (C.Archive)
    return replaceArchive(C);
  for (StringRef Bytes : C.Members.front().Repaired)
    if (Error E = Files.write(C.File->Path, Bytes)
                      .moveInto(C.File->Replacement.emplace_back()))
      return E;
  return Error::success();
}

Error Repairer::run() {
  std::deque<Contents> All;
  for (Input &File : L.Inputs) {
    Contents &C = All.emplace_back(Contents{&File});
    if (Error E = readMembers(C))
      return createFileError(File.Path, std::move(E));
    for (Member &M : C.Members)
      readSymbols(M);
  }
  for (Contents &C : All) {
    for (Member &M : C.Members)
      if (Error E = repair(M))
        return createFileError(C.Archive ? C.File->Path + "(" + M.Name + ")"
                                         : M.Name,
                               std::move(E));
    if (Error E = replace(C))
      return E;
  }
  return Error::success();
}

Error ld::repairInputs(Link &L, ArrayRef<std::string> Compiler,
                       Scratch &Files) {
  return Repairer(L, Compiler, Files).run();
}
