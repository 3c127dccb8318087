//===- Unload.h - Unloading a copy of the runtime ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is linked with -static-libsan may be unloaded. Only the files
// that a link of the whole archive alone includes may use these functions.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_UNLOAD_H
#define BACKSTOP_CORE_UNLOAD_H

namespace backstop {

/// Whether the calling destructor runs because of dlclose. Destructors also run
/// at exit, when other threads may go on using the library.
bool isBeingUnloaded();

/// Whether the state of the shared layers lies in this copy of the runtime.
bool ownsSharedState();

} // namespace backstop

#endif // BACKSTOP_CORE_UNLOAD_H
