//===- Process.h - Run a program and keep what it prints ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_PROCESS_H
#define BACKSTOP_DRIVER_LD_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace backstop::ld {

struct Finished {
  int Status;
  std::string Output, Errors;
};

/// Postpones the signals that end a build, so that temporary files can be
/// removed first. Programs that run() starts still get them at once.
void deferInterrupts();

/// Ends this process by the signal that has been postponed, if there is one.
void raiseDeferredInterrupt();

/// Fails if the program cannot be started, or is killed, or if this process has
/// been interrupted.
llvm::Expected<Finished> run(llvm::ArrayRef<std::string> Command);

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_PROCESS_H
