//===- KernelTables.cpp - The branches that Linux lists in tables ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelTables.h"
#include "abi/Kernel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace backstop::verify;

static constexpr StringLiteral UD2 = "\x0f\x0b";

/// Returns the addresses of the entries of \p Table that the file holds.
static SmallVector<uint64_t> entriesOf(const Binary &File, Range Table,
                                       uint64_t EntrySize) {
  uint64_t Size =
      std::min<uint64_t>(Table.size(), File.bytesAt(Table.Begin).size());
  SmallVector<uint64_t> Entries;
  for (uint64_t Offset = 0; Offset + EntrySize <= Size; Offset += EntrySize)
    Entries.push_back(Table.Begin + Offset);
  return Entries;
}

/// A field names an address by the distance from itself.
static uint64_t targetOf(const Binary &File, uint64_t Field) {
  return Field + int32_t(support::endian::read32le(File.bytesAt(Field).data()));
}

/// Reads a table whose entries start with an instruction and its target.
static void readBranches(Binary &File, Range Table, uint64_t EntrySize) {
  for (uint64_t Entry : entriesOf(File, Table, EntrySize))
    File.Detours.emplace(targetOf(File, Entry),
                         targetOf(File, Entry + sizeof(int32_t)));
}

static void readWarnings(Binary &File, Range Table) {
  struct Format {
    uint64_t EntrySize, FlagsOffset;
  };
  constexpr uint8_t IsWarning = 1;
  // An entry has a file and a line only under CONFIG_DEBUG_BUGVERBOSE.
  for (Format Each : {Format{12, 10}, Format{8, 4}}) {
    SmallVector<uint64_t> Entries = entriesOf(File, Table, Each.EntrySize);
    auto NamesTrap = [&](uint64_t Entry) {
      return toStringRef(File.bytesAt(targetOf(File, Entry))).starts_with(UD2);
    };
    if (Table.size() % Each.EntrySize || !all_of(Entries, NamesTrap))
      continue;
    for (uint64_t Entry : Entries)
      if (File.bytesAt(Entry)[Each.FlagsOffset] & IsWarning)
        File.Detours.emplace(targetOf(File, Entry),
                             targetOf(File, Entry) + UD2.size());
    return;
  }
}

static void readKeys(Binary &File, Range Table) {
  using backstop::kernel::ReturnEntry;
  for (uint64_t Entry : entriesOf(File, Table, sizeof(ReturnEntry)))
    File.ListedKeys[targetOf(File, Entry)] = support::endian::read32le(
        &File.bytesAt(Entry)[offsetof(ReturnEntry, Key)]);
}

/// In vmlinux, some tables have two symbols in place of a section.
static Range findTable(const Binary &File, StringRef Name, StringRef Label) {
  if (const Section *Found = File.sectionNamed(Name))
    return Found->Memory;
  return File.between(("__start" + Label).str(), ("__stop" + Label).str());
}

void backstop::verify::readKernelTables(Binary &File) {
  constexpr uint64_t JumpEntrySize = 16, FixUpEntrySize = 12;
  readBranches(File, findTable(File, "__jump_table", "___jump_table"),
               JumpEntrySize);
  readBranches(File, findTable(File, "__ex_table", "___ex_table"),
               FixUpEntrySize);
  readWarnings(File, findTable(File, "__bug_table", "___bug_table"));
  readKeys(File, findTable(File, kernel::ReturnsSection, "_backstop_returns"));
}
