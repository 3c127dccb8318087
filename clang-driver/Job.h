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
// Clang's configuration files are not consulted.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_JOB_H
#define BACKSTOP_DRIVER_JOB_H

#include "llvm/Option/ArgList.h"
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
  /// The command line does not choose one.
  Default,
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
  Linker LinksWith = Linker::Default;
  /// The flag that chooses the linker, and the one that turns LTO on, or null.
  const llvm::opt::Arg *LinkerFlag = nullptr;
  const llvm::opt::Arg *LTOFlag = nullptr;
  /// The symbols that the user's --wrap options name.
  std::vector<std::string> Wrapped;

  /// Whether the driver has to choose lld, for the sake of LTO.
  bool switchesToLLD() const { return LTOFlag && LinksWith == Linker::Default; }
  /// Whether the link is made by the lld that belongs to this Clang.
  bool usesOwnLLD() const {
    return switchesToLLD() || LinksWith == Linker::LLD;
  }
};

Job predictJob(const llvm::opt::InputArgList &Args);

bool isFreestanding(const llvm::opt::InputArgList &Args);

/// The mode that --driver-mode= selects, or nothing.
llvm::StringRef driverMode(const llvm::opt::InputArgList &Args);

} // namespace backstop

#endif // BACKSTOP_DRIVER_JOB_H
