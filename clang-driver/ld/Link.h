//===- Link.h - What a linker's command line reads and redirects ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows the options that GNU ld and lld share, to the files that the link
// will read. A file that cannot be found or read is left for the linker to
// report.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_LINK_H
#define BACKSTOP_DRIVER_LD_LINK_H

#include "Scratch.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"
#include <deque>
#include <optional>

namespace backstop::ld {

struct Input {
  std::string Path;
  std::unique_ptr<llvm::MemoryBuffer> Contents;
  /// The files that the linker is to read in its place, if there are any.
  std::vector<std::string> Replacement;

  /// The words of a script that name other inputs, in the order of its text.
  std::vector<std::pair<llvm::StringRef, Input *>> Mentions;
  /// A script came from a pipe, which the linker cannot read again.
  bool WasDrained = false;
  /// A part of a script's text, and what the linker is to read in its place.
  std::optional<std::pair<llvm::StringRef, std::string>> Amendment;
};

/// A whole version script, or the body of a linker script's VERSION command.
struct VersionScript {
  Input *File;
  llvm::StringRef Text;
};

class Link {
public:
  Link(llvm::StringRef Linker, bool IsLLD,
       llvm::ArrayRef<llvm::StringRef> Args);

  /// The linker's arguments, with the replacements of the inputs. A script
  /// that names a replaced input is replaced too.
  llvm::Expected<std::vector<std::string>> rewrite(Scratch &Files);

  /// Adds to the inputs the library \p Name, which \p User needs and has the
  /// \p RunPath for. The linker is not told of it.
  void openNeeded(llvm::StringRef Name, const Input &User,
                  llvm::StringRef RunPath);

  const bool IsLLD;
  /// Each file appears once.
  std::deque<Input> Inputs;
  std::vector<VersionScript> VersionScripts;
  /// The symbols that --wrap names, and those that --defsym or a script sets.
  llvm::StringSet<> Wrapped, Assigned;
  bool AllowsMultipleDefinitions = false;
  llvm::StringRef Output = "a.out";
  /// These outputs list the inputs by name.
  llvm::StringRef MapFile, DependencyFile;
  /// The versions of libc's that have been added to the version script.
  llvm::StringSet<> AddedVersions;
  /// These follow the original arguments.
  std::vector<std::string> AddedArgs;

private:
  /// An option with its value, or else a file, whose Name is empty.
  struct Argument {
    llvm::StringRef Name, Value;
    llvm::ArrayRef<llvm::StringRef> Words;
    Input *File = nullptr;
  };

  static Argument takeArgument(llvm::ArrayRef<llvm::StringRef> &Args);
  void readSettings();
  void readInputs();
  Input *open(const llvm::Twine &Path, bool MayBePipe = false);
  Input *search(llvm::ArrayRef<std::string> Names);
  Input *openLibrary(llvm::StringRef Name);
  Input *openMention(llvm::StringRef Name, llvm::StringRef ScriptPath);
  void readScript(Input &File);
  bool addBuiltInSearchDirs();
  std::string expandSysroot(llvm::StringRef Path) const;

  llvm::StringRef Linker;
  llvm::StringRef Sysroot;
  std::vector<Argument> Arguments;
  std::vector<std::string> SearchDirs;
  llvm::StringMap<Input *> ByPath;
  bool IsStatic = false;
  bool HasBuiltInSearchDirs;
};

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_LINK_H
