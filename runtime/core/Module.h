//===- Module.h - The loaded ELF file behind an address ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds modules through the list that the loader keeps for debuggers, without
// its lock, which the failing thread may hold. Namespaces made by dlmopen are
// left out.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_MODULE_H
#define BACKSTOP_CORE_MODULE_H

#include "base/Base.h"

#include <link.h>

namespace backstop {

class Module {
public:
  /// Becomes the module whose code holds \p Address, if there is one.
  bool findCode(uintptr_t Address);

  /// Becomes the module that starts at \p ElfHeader, if there is one.
  bool load(uintptr_t ElfHeader);

  /// Does the work of dl_iterate_phdr for the program's first namespace, but
  /// takes no lock. So no other thread may be loading or unloading a library.
  static int iterate(int (*Visit)(dl_phdr_info *, size_t, void *),
                     void *Argument);

  bool holdsCode(uintptr_t Address) const;

  /// The address that a symbolizer knows \p Address by.
  uintptr_t offsetOf(uintptr_t Address) const { return Address - Bias; }

  /// The address of .eh_frame_hdr, or zero.
  uintptr_t frameIndex() const;

  void getPath(char *Path, size_t Size) const;

  /// Gives the build ID in hexadecimal, or an empty string.
  void getBuildId(char *Hex, size_t Size) const;

private:
  /// Calls \p Visit with the bounds of each segment of \p Type that has all of
  /// \p Flags, until it returns true.
  template <typename Visitor>
  bool anySegment(uint32_t Type, uint32_t Flags, Visitor Visit) const;

  uintptr_t firstLinkMap() const;

  uintptr_t Header = 0, Segments = 0, Bias = 0, LoaderName = 0;
  unsigned SegmentCount = 0;
};

/// Whether the module with this copy of the runtime can never be unloaded.
bool staysLoaded();

} // namespace backstop

#endif // BACKSTOP_CORE_MODULE_H
