//===- Flags.h - The table of Backstop's flags ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Flags.cpp describes each mechanism of abi/Mechanisms.def, and defines its
// options. The parser, the defaults, the plugin's options, --help, the manual
// page and the reference of flags all come from there.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_FLAGS_H
#define BACKSTOP_DRIVER_FLAGS_H

#include "abi/Mechanisms.h"
#include "clang/Basic/Sanitizers.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace backstop {

/// An on/off option of a mechanism.
struct BoolOption {
  llvm::StringLiteral Name;
  bool Default;
  llvm::StringLiteral Help;
  /// The words that may follow the flag and "=", to say how far it reaches.
  /// The bare flag means the first.
  llvm::ArrayRef<llvm::StringLiteral> Scopes = {};

  /// What the bare flag, or its negation, passes to the plugin.
  llvm::StringRef valueOf(bool On) const {
    if (!On)
      return "false";
    return Scopes.empty() ? llvm::StringLiteral("true") : Scopes.front();
  }
};

/// An option of a mechanism that takes one of several words.
struct Choice {
  llvm::StringLiteral Name;
  /// The first value is the default.
  llvm::ArrayRef<llvm::StringLiteral> Values;
  llvm::StringLiteral Help;
};

/// An option of a mechanism that takes a number.
struct Number {
  llvm::StringLiteral Name;
  llvm::StringLiteral MetaVar;
  /// Without a default, each command draws a random value.
  std::optional<uint64_t> Default;
  uint64_t Largest;
  llvm::StringLiteral Help;
};

/// A name that Backstop adds to -fsanitize= and its sibling lists.
struct MechanismInfo {
  Mechanism Id;
  llvm::StringLiteral Macro;
  llvm::StringLiteral Help;
  llvm::ArrayRef<Choice> Choices;
  llvm::ArrayRef<BoolOption> BoolOptions;
  /// The sanitizers of Clang's that cannot share a process with this mechanism.
  clang::SanitizerMask Conflicts;
  llvm::ArrayRef<Number> Numbers = {};
  /// An allocator is a library, libbackstop-NAME, and changes no code.
  bool IsAllocator = false;

  llvm::StringRef name() const { return nameOf(Id); }
  /// -fsanitize=NAME.
  std::string flag() const;
  /// -fsanitize-NAME-CHOICE=VALUE.
  std::string flag(const Choice &C, llvm::StringRef Value) const;
  /// -fsanitize-NAME-NUMBER=.
  std::string flag(const Number &N) const;
  /// -fsanitize-NAME-OPTION or -fno-sanitize-NAME-OPTION.
  std::string flag(const BoolOption &T, bool On) const;
  /// -fsanitize-NAME-OPTION=SCOPE.
  std::string scopedFlag(const BoolOption &T, llvm::StringRef Scope) const;
};

/// A flag that belongs to no single mechanism.
struct GeneralFlag {
  llvm::StringLiteral Spelling;
  llvm::StringLiteral MetaVar;
  llvm::StringLiteral Help;
};

/// The most edits by which a word still counts as a misspelling.
inline constexpr unsigned MaxTypoDistance = 2;

inline constexpr llvm::StringLiteral ClangFlag = "--backstop-clang=";
inline constexpr llvm::StringLiteral ReferenceFlag = "--backstop-reference=";

/// Mechanism values index the result.
llvm::ArrayRef<MechanismInfo> mechanisms();

inline const MechanismInfo &infoOf(Mechanism Id) {
  return mechanisms()[llvm::to_underlying(Id)];
}

/// The mechanism of which \p Name looks like a misspelling, if any.
const MechanismInfo *findSimilarMechanism(llvm::StringRef Name);

/// Clang's own flags that also apply to Backstop.
llvm::ArrayRef<GeneralFlag> sharedFlags();

/// The flags that control the driver itself.
llvm::ArrayRef<GeneralFlag> driverFlags();

} // namespace backstop

#endif // BACKSTOP_DRIVER_FLAGS_H
