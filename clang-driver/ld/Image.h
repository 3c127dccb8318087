//===- Image.h - An executable or a shared library --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads what the loader will do with a linked file, and where its code leads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_IMAGE_H
#define BACKSTOP_DRIVER_LD_IMAGE_H

#include "Object.h"
#include "abi/Records.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace backstop::ld {

/// A view of an x86-64 file, whose bytes must outlive it. What is malformed is
/// left out.
struct Image {
  /// Gives nothing if \p Bytes are not a linked file.
  static std::optional<Image> read(llvm::StringRef Bytes);

  /// The code from \p Address to the end of its section.
  llvm::ArrayRef<uint8_t> codeAt(uint64_t Address) const;

  llvm::StringRef Path, SOName, RunPath;
  std::vector<llvm::StringRef> Needed;
  /// The functions and the ifuncs that it exports.
  llvm::StringMap<const ELFT::Sym *> Exports;
  /// The symbol that the loader binds each word to.
  llvm::DenseMap<uint64_t, llvm::StringRef> References;
  /// Whether it binds each of those symbols at once.
  llvm::StringMap<bool> IsBoundAtOnce;
  /// The resolvers of the ifuncs that have no symbol.
  std::vector<uint64_t> LocalResolvers;
  /// The starts of the functions that have unwind information.
  llvm::DenseSet<uint64_t> Functions;
  /// The shadow stack's record of each function.
  llvm::DenseMap<uint64_t, StoredRecord> Records;
  std::vector<std::pair<uint64_t, llvm::ArrayRef<uint8_t>>> Code;
};

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_IMAGE_H
