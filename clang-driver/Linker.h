//===- Linker.h - Which linker Clang will run -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linkers differ in the scripts and the plugins that they take, and a program
// called `ld` can be any of them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LINKER_H
#define BACKSTOP_DRIVER_LINKER_H

#include "Clang.h"
#include "Job.h"
#include "Request.h"

namespace backstop {

/// Whether the program in ld/ must stand between Clang and the linker.
bool wrapsLinker(const Request &R, const Job &J);

/// Whether that program has to look at the ifunc resolvers of libraries.
bool checksResolvers(const Request &R, const Job &J);

/// Says in \p J which linker will make the link that \p R asks for.
void chooseLinker(const llvm::opt::InputArgList &Args, const Clang &Compiler,
                  const Request &R, Job &J);

} // namespace backstop

#endif // BACKSTOP_DRIVER_LINKER_H
