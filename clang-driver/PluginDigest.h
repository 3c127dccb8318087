//===- PluginDigest.h - The identity of the plugin ------------------------===//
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

#ifndef BACKSTOP_DRIVER_PLUGINDIGEST_H
#define BACKSTOP_DRIVER_PLUGINDIGEST_H

namespace backstop {

/// The plugin's SHA-256, in hexadecimal.
const char *pluginDigest();

} // namespace backstop

#endif // BACKSTOP_DRIVER_PLUGINDIGEST_H
