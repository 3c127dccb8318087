//===- Distcc.h - Compiles that are split over two machines ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// distcc preprocesses a file on the client, and sends the result and the
// command line to a worker. The worker may have another compiler, and files
// that the command line names are missing there, or are other files.
//
// So the client starts the preprocessed text with a note: who it is, what it
// asks for, and the text of its ignore lists. The note is an #error to every
// compiler but a driver that has checked it. When a worker fails, distcc warns
// and compiles on the client.
//
// Each side knows its role by the names of distcc's temporary files.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_DISTCC_H
#define BACKSTOP_DRIVER_DISTCC_H

#include "Request.h"

namespace backstop {

/// On a client, prints the note. Elsewhere does nothing.
llvm::Error sendNoteToWorker(const llvm::opt::InputArgList &Args,
                             const Request &R);

/// On a worker, fails unless it can do just what the client would have done,
/// and amends \p R to that end. Elsewhere does nothing.
llvm::Error receiveNoteFromClient(const llvm::opt::InputArgList &Args,
                                  Request &R);

} // namespace backstop

#endif // BACKSTOP_DRIVER_DISTCC_H
