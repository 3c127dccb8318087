//===- Main.cpp - The step between Clang and the linker -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Under the split stack, and for an executable that may have a version script
// or that links the shadow stack with other people's libraries, the driver has
// Clang run this program as its linker. So it sees the link as the linker will:
// with the objects that Clang has just compiled, and with every search
// directory. It replaces the inputs that Plan.h and VersionScript.h find fault
// with, and runs the real linker.
//
// The driver adds these arguments, which go no further:
//
//   --backstop-linker=PATH    The real linker.
//   --backstop-compiler=WORD  A word of the command that compiles forwarders.
//   --backstop-keep-exports   Amend the version script.
//   --backstop-resolvers      Check the output as Resolvers.h describes.
//
// The program is called ld.lld if the real linker is lld, since Clang goes by
// the name too.
//
//===----------------------------------------------------------------------===//

#include "../Execute.h"
#include "Process.h"
#include "Repair.h"
#include "Resolvers.h"
#include "VersionScript.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

/// Returns the command that gives \p Args to \p Linker, however many they are.
static Expected<std::vector<std::string>>
commandFor(const std::string &Linker, std::vector<std::string> Args) {
  if (sys::commandLineFitsWithinSystemLimits(
          Linker, SmallVector<StringRef>(ArrayRef(Args)))) {
    Args.insert(Args.begin(), Linker);
    return Args;
  }
  Expected<std::string> File = writeResponseFile(Args);
  if (!File)
    return File.takeError();
  return std::vector{Linker, "@" + *File};
}

static Error restoreNamesIn(StringRef Path, const Scratch &Files,
                            bool IsEscaped) {
  if (!sys::fs::is_regular_file(Path))
    return Error::success();
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  std::string Restored = Files.restoreNames((*Text)->getBuffer(), IsEscaped);
  if (Restored == (*Text)->getBuffer())
    return Error::success();
  // The path may be a link, such as /dev/stdout, which renaming would replace.
  std::error_code EC;
  raw_fd_ostream OS(Path, EC);
  if (!EC) {
    OS << Restored;
    OS.close();
    EC = OS.error();
    OS.clear_error();
  }
  return EC ? createFileError(Path, EC) : Error::success();
}

/// Runs a link that reads copies, and returns its exit status.
static Expected<int> linkCopies(ArrayRef<std::string> Command, const Link &L,
                                const Scratch &Files) {
  Expected<Finished> Done = run(Command);
  if (!Done)
    return Done.takeError();
  outs() << Files.restoreNames(Done->Output);
  errs() << Files.restoreNames(Done->Errors);
  if (Error E = joinErrors(restoreNamesIn(L.MapFile, Files, false),
                           restoreNamesIn(L.DependencyFile, Files, L.IsLLD)))
    return E;
  if (!Done->Status)
    if (Error E = removeAddedVersions(L))
      return E;
  return Done->Status;
}

/// Runs a link, and removes its output if that fails \p Check.
static Expected<int> linkAndCheck(ArrayRef<std::string> Command, const Link &L,
                                  const Scratch &Files,
                                  const ResolverCheck &Check) {
  Expected<int> Status = linkCopies(Command, L, Files);
  if (!Status || *Status || !sys::fs::is_regular_file(L.Output))
    return Status;
  if (Error E = Check.run(L.Output))
    return joinErrors(std::move(E),
                      errorCodeToError(sys::fs::remove(L.Output)));
  return 0;
}

static Expected<int> runLinker(ArrayRef<const char *> Argv) {
  BumpPtrAllocator Alloc;
  SmallVector<const char *, 0> Words(Argv.drop_front());
  if (Error E = cl::ExpansionContext(Alloc, cl::TokenizeGNUCommandLine)
                    .expandResponseFiles(Words))
    return E;

  // CMake runs the linker that it saw in a link, to ask for its version.
  StringRef Name = sys::path::filename(Argv.front());
  StringRef Chosen = Name;
  std::vector<std::string> Compiler;
  bool KeepsExports = false, ChecksResolvers = false;
  std::vector<StringRef> Args;
  for (StringRef Word : Words) {
    if (Word.consume_front("--backstop-linker="))
      Chosen = Word;
    else if (Word.consume_front("--backstop-compiler="))
      Compiler.emplace_back(Word);
    else if (Word == "--backstop-keep-exports")
      KeepsExports = true;
    else if (Word == "--backstop-resolvers")
      ChecksResolvers = true;
    else
      Args.push_back(Word);
  }
  ErrorOr<std::string> Linker = sys::findProgramByName(Chosen);
  if (!Linker || sys::fs::equivalent(*Linker, "/proc/self/exe"))
    return createStringError("cannot find the linker '" + Chosen + "'");

  // This may wait for a pipe, and must stay open to interruption.
  Link L(*Linker, Name == "ld.lld", Args);
  deferInterrupts();
  Scratch Files;
  if (!Compiler.empty())
    if (Error E = repairInputs(L, Compiler, Files))
      return E;
  if (KeepsExports)
    amendVersionScript(L);
  std::vector<std::string> Command;
  if (Error E = L.rewrite(Files).moveInto(Command))
    return E;
  if (Error E = commandFor(*Linker, Command).moveInto(Command))
    return E;
  if (ChecksResolvers)
    if (const ResolverCheck Check(L); Check.isNeeded())
      return linkAndCheck(Command, L, Files, Check);
  if (!Files.empty())
    return linkCopies(Command, L, Files);
  raiseDeferredInterrupt();
  return execute(Command);
}

int main(int Argc, const char **Argv) {
  Expected<int> Status = runLinker(ArrayRef(Argv, Argc));
  raiseDeferredInterrupt();
  if (Status)
    return *Status;
  WithColor::error(errs(), "backstop-clang")
      << toString(Status.takeError()) << '\n';
  return 1;
}
