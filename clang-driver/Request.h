//===- Request.h - What a command line asks of Backstop -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Separates Backstop's flags from Clang's. Whether the request can be met is
// for Compatibility.h to say.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_REQUEST_H
#define BACKSTOP_DRIVER_REQUEST_H

#include "Flags.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace backstop {

/// The state of one mechanism after the last flag.
struct Setting {
  const MechanismInfo *Info;
  bool Enabled = false;
  /// Whether any flag turned it on, even one that a later flag undid.
  bool WasEnabled = false;
  bool Trap = false;
  bool Recover = false;
  /// Parallel to those in Info, and spelt as the plugin takes them. A number
  /// that was not given has no value.
  llvm::SmallVector<llvm::StringRef> Choices = {};
  llvm::SmallVector<llvm::StringRef> BoolOptions = {};
  llvm::SmallVector<std::optional<uint64_t>> Numbers = {};

  /// Whether \p Flag, one of the mechanism's own options, is in force.
  bool has(llvm::StringRef Flag) const;
};

struct IgnoreListFile {
  /// The path that the user gave.
  std::string Name;
  /// The file to read, which is Name or a copy that the driver has made.
  std::string Path;
};

struct Request {
  /// The mechanisms that are on.
  llvm::SmallVector<Setting, 1> Enabled;
  std::vector<IgnoreListFile> IgnoreLists;
  /// The configuration files that a compiler cache must watch.
  std::vector<std::string> ConfigFiles;
  /// Clang's own sanitizers that are on.
  clang::SanitizerMask ClangSanitizers;

  /// The options of mechanisms that were never on, except for those after
  /// --start-no-unused-arguments.
  std::vector<std::pair<llvm::StringRef, const MechanismInfo *>> UnusedOptions;

  /// The value of --backstop-clang=, if any.
  llvm::StringRef Clang;
  /// The value of --backstop-reference=, if any.
  llvm::StringRef Reference;

  /// Whether any flag was Backstop's, even one that a later flag undid.
  bool HasOwnFlags = false;
  /// The command line without what Clang must not see.
  std::vector<std::string> ClangArgs;

  /// The state of the mechanism \p Id, if it is on.
  const Setting *find(Mechanism Id) const;
  /// The first allocator that is on, if any.
  const Setting *allocator() const;
  /// Whether any mechanism that is on changes the code.
  bool needsPlugin() const;
};

/// Returns \p Words with an empty word in place of each -Xarch_host, so that
/// the flag after it is parsed like any other.
llvm::SmallVector<const char *, 0>
unwrapHostArgs(llvm::ArrayRef<const char *> Words);

/// \p Args is what unwrapHostArgs() has made of \p Words. Fails on what looks
/// like a misspelling of one of Backstop's flags. Other mistakes are left for
/// Clang to report.
llvm::Expected<Request> parseRequest(const llvm::opt::InputArgList &Args,
                                     llvm::ArrayRef<const char *> Words);

} // namespace backstop

#endif // BACKSTOP_DRIVER_REQUEST_H
