//===- Process.cpp - Run a program and keep what it prints ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Process.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include <csignal>

using namespace backstop;
using namespace llvm;

static volatile std::sig_atomic_t Deferred;

void ld::deferInterrupts() {
  for (int Signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM})
    if (std::signal(Signal, [](int Got) { Deferred = Got; }) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
}

void ld::raiseDeferredInterrupt() {
  if (!Deferred)
    return;
  std::signal(Deferred, SIG_DFL);
  std::raise(Deferred);
}

static std::string contentsOf(StringRef Path) {
  auto Text = MemoryBuffer::getFile(Path);
  return Text ? (*Text)->getBuffer().str() : "";
}

Expected<ld::Finished> ld::run(ArrayRef<std::string> Command) {
  if (Deferred)
    return createStringError("interrupted");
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
