//===- Version.h - The identity of this build -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A compiler cache in front of the driver sees only the driver's file. With
// the plugin's digest inside, that file changes whenever the plugin does.
// EmbedDigest.cmake writes the definition.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_VERSION_H
#define BACKSTOP_DRIVER_VERSION_H

#include <string>

namespace backstop {

/// The release, and the plugin's SHA-256.
std::string version();

} // namespace backstop

#endif // BACKSTOP_DRIVER_VERSION_H
