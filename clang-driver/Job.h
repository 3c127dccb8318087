//===- Job.h - What Clang will do with a command line ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Predicts how far Clang will go and what it will link. The driver has to
// know, because a linker argument counts as an input: added to a command that
// does not link, it makes it link.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_JOB_H
#define BACKSTOP_DRIVER_JOB_H

#include "abi/Environment.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Allocator.h"
#include "llvm/TargetParser/Triple.h"
#include <string>
#include <vector>

namespace backstop {

/// The last step that Clang takes.
enum class Stage {
  /// There is no input, as in `clang -v`.
  Query,
  /// Source is preprocessed or checked, but yields no code.
  Frontend,
  Compile,
  Link,
};

enum class Output { Executable, StaticExecutable, SharedLibrary, Relocatable };

enum class Linker {
  GNU,
  /// The lld that can load the plugin.
  LLD,
  OtherLLD,
  Other,
};

struct Job {
  Stage Last = Stage::Query;

  // The rest has a meaning only for Stage::Link.
  Output Produces = Output::Executable;
  /// chooseLinker() sets these four. The second is for messages.
  Linker LinksWith = Linker::GNU;
  std::string LinkerDescription;
  std::string LinkerPath, ClangPath;
  /// The flag that chooses the linker, and the one that turns LTO on, or null.
  const llvm::opt::Arg *LinkerFlag = nullptr;
  const llvm::opt::Arg *LTOFlag = nullptr;
  /// Whether the linker hides the symbols of some archives.
  bool ExcludesLibraries = false;
  /// Whether there is a version script, or an input that could define versions.
  bool MayHaveVersions = false;
  bool HasLinkerScript = false;
  /// Whether an input may be a shared library that is no part of glibc.
  bool MayHaveLibraries = false;

  /// Whether the driver has to choose lld, for the sake of LTO.
  bool switchesToLLD() const { return LTOFlag && !LinkerFlag; }
  /// Whether a version script could hide the runtime from libraries.
  bool mayHideExports() const {
    return MayHaveVersions && Produces == Output::Executable;
  }
  /// Whether the link is made by the lld that belongs to this Clang.
  bool usesOwnLLD() const { return LinksWith == Linker::LLD; }
};

/// Parses \p Words as Clang does. \p IsIncomplete learns whether the last
/// option lacks its value.
llvm::opt::InputArgList parseArgs(llvm::ArrayRef<const char *> Words,
                                  bool *IsIncomplete = nullptr);

Job predictJob(const llvm::opt::InputArgList &Args);

/// What -Wl, and -Xlinker pass on, with the linker's response files expanded.
llvm::SmallVector<const char *> linkerArgs(const llvm::opt::InputArgList &Args,
                                           llvm::BumpPtrAllocator &Alloc);

/// The triple that Clang compiles for.
llvm::Triple predictTarget(const llvm::opt::InputArgList &Args);

/// A spelling of \p File that is not taken for an option.
std::string asInputFile(llvm::StringRef File);

Environment predictEnvironment(const llvm::opt::InputArgList &Args);

/// The mode that --driver-mode= selects, or nothing.
llvm::StringRef driverMode(const llvm::opt::InputArgList &Args);

} // namespace backstop

#endif // BACKSTOP_DRIVER_JOB_H
