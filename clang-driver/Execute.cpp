//===- Execute.cpp - Hand over to another program -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Execute.h"
#include "MemoryFile.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include <unistd.h>

using namespace llvm;

static std::error_code tryExecute(ArrayRef<std::string> Command) {
  std::vector<char *> Argv;
  for (const std::string &Arg : Command)
    Argv.push_back(const_cast<char *>(Arg.c_str()));
  Argv.push_back(nullptr);
  execv(Argv.front(), Argv.data());
  return errnoAsErrorCode();
}

Expected<std::string> backstop::writeResponseFile(ArrayRef<std::string> Args) {
  std::string Text;
  raw_string_ostream OS(Text);
  for (const std::string &Arg : Args) {
    sys::printArg(OS, Arg, /*Quote=*/true);
    OS << '\n';
  }
  return createMemoryFile(Text);
}

Error backstop::execute(ArrayRef<std::string> Command) {
  std::error_code EC = tryExecute(Command);
  if (EC == std::errc::argument_list_too_long) {
    Expected<std::string> File = writeResponseFile(Command.drop_front());
    if (!File)
      return File.takeError();
    EC = tryExecute({Command.front(), "@" + *File});
  }
  return createStringError("cannot run '" + Command.front() +
                           "': " + EC.message());
}
