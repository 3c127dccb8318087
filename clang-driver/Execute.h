//===- Execute.h - Hand over to another program ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_EXECUTE_H
#define BACKSTOP_DRIVER_EXECUTE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace backstop {

/// Replaces this process with \p Command, so that its signals, streams and
/// exit status are the caller's to see. Returns only on failure.
llvm::Error execute(llvm::ArrayRef<std::string> Command);

/// Returns the path of a temporary response file that holds \p Args.
llvm::Expected<std::string> writeResponseFile(llvm::ArrayRef<std::string> Args);

} // namespace backstop

#endif // BACKSTOP_DRIVER_EXECUTE_H
