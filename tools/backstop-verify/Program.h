//===- Program.h - The functions of a binary --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Divides the code into functions, and answers the questions that reach beyond
// one of them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_PROGRAM_H
#define BACKSTOP_VERIFY_PROGRAM_H

#include "Claims.h"
#include "Runtime.h"

#include <array>
#include <unordered_map>

namespace backstop::verify {

/// In Backstop 0.1.0, a split-stack function starts with an entry of this size
/// for unprotected callers.
constexpr uint64_t SeparateEntrySize = 16;

struct Function {
  Range Code;
  /// The name is empty in a stripped binary.
  llvm::StringRef Name;
  bool IsGlobal = false;
  std::array<std::optional<Claim>, NumMechanisms> Claims = {};
  /// Whether its records give no size, as its blocks have sections of their
  /// own.
  bool IsScattered = false;
  /// Under the split stack, the end of the code that sorts out unprotected
  /// callers, and the place where it sends them. Zero if there is none.
  uint64_t Body = 0, NativeEntry = 0;

  const std::optional<Claim> &claim(Mechanism M) const {
    return Claims[unsigned(M)];
  }
  bool isRecorded() const;
  /// The claim, if it is that the mechanism was applied.
  std::optional<Claim> applied(Mechanism M) const;
  bool isTrampoline() const;
  /// The first instruction that only protected callers reach.
  uint64_t entry() const { return Body ? Body : Code.Begin; }
  /// Where protected callers enter.
  uint64_t splitEntry() const {
    return NativeEntry == Code.Begin ? Body : Code.Begin;
  }
};

/// Where a call or a jump leads. All is empty if that is not known.
struct Callee {
  /// The address, if it lies in this module.
  std::optional<uint64_t> Address;
  /// The name by which the loader finds it.
  llvm::StringRef Import;
};

class Program {
public:
  Program(const Binary &File, const Decoder &X86);

  const Binary &file() const { return File; }
  const Decoder &decoder() const { return X86; }

  /// Returns the functions in ascending order. With the padding between them
  /// they cover all code, so some are just stretches of which nothing is known.
  const std::vector<Function> &functions() const { return Functions; }
  const Function *functionAt(uint64_t Address) const;
  /// An address that two records claim for different functions.
  std::optional<uint64_t> conflict() const { return Conflict; }

  Instruction decodeAt(uint64_t Address) const;
  std::vector<Instruction> decode(Range Code) const;
  /// The size of the padding at \p Address, up to one instruction's.
  uint64_t paddingAt(uint64_t Address) const;

  /// The routine that \p I calls or jumps to directly.
  Routine routineOf(const Instruction &I) const;
  Routine routineAt(uint64_t Address) const;
  const std::optional<SplitVariables> &splitVariables() const { return Split; }
  std::optional<uint64_t> threadOffset() const { return ThreadOffset; }
  /// Whether protected callers enter a split-stack function behind its symbol.
  bool hasSeparateEntries() const { return HasSeparateEntries; }

  /// The function that \p Code[N] ends up in, behind the procedure linkage
  /// table and the split stack's routines.
  Callee calleeOf(llvm::ArrayRef<Instruction> Code, size_t N) const;
  /// Returns \p Target's name, which is empty if no symbol tells.
  llvm::StringRef nameOf(Callee Target) const;
  /// The address in this module that \p I takes as its source: an immediate, or
  /// an entry of the global offset table.
  std::optional<uint64_t> fixedAddressIn(const Instruction &I) const;

  /// The first address after \p Address that any code refers to.
  uint64_t nextReference(uint64_t Address) const;
  /// The addresses within \p Code that are stored in the data.
  llvm::ArrayRef<uint64_t> storedPointersInto(Range Code) const;
  /// Whether a relocation, a dynamic symbol or a lea gives \p Address away.
  bool isExposed(uint64_t Address) const;

private:
  // Functions.cpp defines the following.
  void findFunctions();
  void findNativeEntry(Function &F) const;

  void survey(const Function &F);
  void findStoredPointers();
  Callee importAt(uint64_t Slot) const;
  Callee resolve(uint64_t Address) const;

  const Binary &File;
  const Decoder &X86;
  std::vector<Function> Functions;
  std::optional<uint64_t> Conflict;
  std::optional<SplitVariables> Split;
  std::optional<uint64_t> ThreadOffset;
  bool HasSeparateEntries = false;
  /// Each of these is in ascending order.
  std::vector<uint64_t> References, StoredPointers, Exposed;
  mutable std::unordered_map<uint64_t, Routine> Routines;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_PROGRAM_H
