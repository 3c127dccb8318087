//===- Process.cpp - Run a program and keep what it prints ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Process.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace backstop;
using namespace llvm;

static std::string contentsOf(StringRef Path) {
  auto Text = MemoryBuffer::getFile(Path);
  return Text ? (*Text)->getBuffer().str() : "";
}

Expected<ld::Finished> ld::run(ArrayRef<std::string> Command) {
  SmallString<128> Logs[2];
  FileRemover Removers[2];
  for (auto [Log, Remover] : zip_equal(Logs, Removers)) {
    if (std::error_code EC = sys::fs::createTemporaryFile("backstop", "", Log))
      return createStringError("cannot create a temporary file: " +
                               EC.message());
    Remover.setFile(Log);
  }
  std::string Why;
  int Status = sys::ExecuteAndWait(
      Command.front(), SmallVector<StringRef>(Command), std::nullopt,
      {std::nullopt, Logs[0].str(), Logs[1].str()}, 0, 0, &Why);
  if (Status < 0)
    return createStringError("'" + Command.front() + "' failed: " + Why);
  return Finished{Status, contentsOf(Logs[0]), contentsOf(Logs[1])};
}
