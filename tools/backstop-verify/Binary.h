//===- Binary.h - A linked program or library -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the checks need to know of a file, in plain form. Addresses are those of
// the link. Contents come from the segments, as they do for the loader.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_BINARY_H
#define BACKSTOP_VERIFY_BINARY_H

#include "Claims.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>
#include <optional>
#include <vector>

namespace backstop::verify {

struct Range {
  uint64_t Begin = 0;
  uint64_t End = 0;

  uint64_t size() const { return End - Begin; }
  bool contains(uint64_t At) const { return Begin <= At && At < End; }
  bool contains(Range R) const { return Begin <= R.Begin && R.End <= End; }
  bool overlaps(Range R) const { return Begin < R.End && R.Begin < End; }
};

struct Segment {
  Range Memory;
  uint64_t FileOffset;
  llvm::ArrayRef<uint8_t> Bytes;
  bool IsWritable;
  bool IsExecutable;
};

struct Section {
  llvm::StringRef Name;
  Range Memory;
  bool IsExecutable;
};

/// The symbol of a function.
struct Symbol {
  llvm::StringRef Name;
  Range Code;
  bool IsGlobal;
  bool IsExported;
};

/// A word that the loader fills in.
struct Relocation {
  /// The name that it looks up, if any.
  llvm::StringRef Symbol;
  /// The result, unless another module or an ifunc decides that.
  std::optional<uint64_t> Target;
};

/// A function record.
struct Record {
  Mechanism Owner;
  Claim Said;
  Range Code;
};

struct Handler {
  Range Calls;
  uint64_t LandingPad;
};

/// A function's entry in the unwind tables.
struct Frame {
  uint64_t End = 0;
  std::vector<Handler> Handlers;
  /// The bytes of pushed arguments that the unwinder drops, from each address
  /// on.
  std::map<uint64_t, uint64_t> PushedArguments;
};

/// A kernel and its modules lie at or above this address.
constexpr uint64_t KernelBase = 0xffffffff80000000;

struct Binary {
  /// Whether it is Linux, or a module for it.
  bool IsKernel = false;
  bool IsPositionIndependent = false;
  bool IsLibrary = false;
  /// Whether it has symbols beyond those for the loader.
  bool HasSymbols = false;
  uint64_t Entry = 0;
  /// The memory that is made read-only after relocation.
  Range Relro;
  /// These two are in ascending order, and list only what is loaded.
  std::vector<Segment> Segments;
  std::vector<Section> Sections;
  std::vector<Symbol> Symbols;
  std::map<uint64_t, Relocation> Relocations;
  std::vector<Record> Records;
  /// Where the runtime says that its functions start, in ascending order.
  std::vector<uint64_t> RuntimeFunctions;
  /// The entries of the unwind tables, by the start of their code.
  std::map<uint64_t, Frame> Frames;
  /// Where a kernel can go on from an instruction, by patching it or after its
  /// trap.
  std::multimap<uint64_t, uint64_t> Detours;
  /// The addresses of a kernel's symbols that start with two underscores. They
  /// mark its tables, its gaps and its routines for Backstop.
  llvm::StringMap<uint64_t> Landmarks;
  /// The key of each function in a kernel's table of hidden return addresses.
  std::map<uint64_t, int32_t> ListedKeys;
  /// The symbols that a kernel module needs, by the addresses made up for them.
  std::map<uint64_t, llvm::StringRef> Imports;
  /// The linked copy of a kernel module, which the other members point into.
  std::unique_ptr<llvm::MemoryBuffer> Linked;

  const Segment *segmentAt(uint64_t Address) const;
  const Section *sectionAt(uint64_t Address) const;
  const Section *sectionNamed(llvm::StringRef Name) const;

  /// Returns the bytes from \p Address to the end of what the file holds of its
  /// segment.
  llvm::ArrayRef<uint8_t> bytesAt(uint64_t Address) const;

  /// The word at \p Address after relocation, if no other module can change it.
  std::optional<uint64_t> wordAt(uint64_t Address) const;

  /// What the word at \p Address points to, unless another module steps in.
  std::optional<uint64_t> ownTargetOf(uint64_t Address) const;

  /// Whether a kernel's symbol \p Name stands for \p Address.
  bool hasLandmark(llvm::StringRef Name, uint64_t Address) const {
    return Address && Landmarks.lookup(Name) == Address;
  }
  Range between(llvm::StringRef First, llvm::StringRef Last) const {
    return {Landmarks.lookup(First), Landmarks.lookup(Last)};
  }

  bool isReadOnly(uint64_t Address) const;
  bool isInOffsetTable(uint64_t Address) const;

  /// Returns the range from the first executable byte to the last.
  Range code() const;
  Range image() const;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_BINARY_H
