//===- MemoryFile.cpp - Temporary files without a name --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemoryFile.h"
#include "llvm/Support/raw_ostream.h"
#include <sys/mman.h>

using namespace llvm;

Expected<std::string> backstop::createMemoryFile(StringRef Contents) {
  auto Failure = [](std::error_code EC) {
    return createStringError("cannot create a temporary file: " + EC.message());
  };
  int FD = memfd_create("backstop", 0);
  if (FD < 0)
    return Failure(errnoAsErrorCode());
  raw_fd_ostream OS(FD, /*shouldClose=*/false, /*unbuffered=*/true);
  OS << Contents;
  if (std::error_code EC = OS.error()) {
    OS.clear_error();
    return Failure(EC);
  }
  return "/proc/self/fd/" + std::to_string(FD);
}
