//===- Maps.h - The process's memory map ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads /proc/self/maps a line at a time, in a few hundred bytes of stack. The
// result is no snapshot: other threads may change the map meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_MAPS_H
#define BACKSTOP_OS_MAPS_H

#include "os/Error.h"

namespace backstop {

struct Mapping {
  uintptr_t Start, End;
  uint64_t Offset; ///< Where Start lies in the mapped file.
  uint64_t Inode;  ///< This is zero for anonymous memory.
  bool Readable, Writable, Executable, Shared;
};

/// These facts come from /proc/self/smaps, which is slower to read.
struct MappingDetails {
  uint64_t AnonymousKb, SwapKb, HugeKb;
  bool MayWrite, GrowsDown, IsDevice, IsLeftOutOfDumps, IsNotInherited;
};

class MapsReader {
public:
  /// If \p Detailed, each call of next() must be followed by readDetails().
  explicit MapsReader(bool Detailed = false);
  /// Makes a reader that has no mappings until open() is called.
  explicit MapsReader(decltype(nullptr)) : Fd(-EBADF) {}
  void open(bool Detailed);
  ~MapsReader();
  MapsReader(const MapsReader &) = delete;
  MapsReader &operator=(const MapsReader &) = delete;

  /// Returns zero, or the error from opening the map, as when /proc is not
  /// mounted.
  long error() const { return min(Fd, 0L); }

  /// Reads the next mapping, in order of address, or returns false at the end.
  /// \p Name gets its path or a label such as "[stack]", cut to fit \p
  /// NameSize.
  bool next(Mapping &Result, char *Name = nullptr, size_t NameSize = 0);

  bool readDetails(MappingDetails &Result);

private:
  /// Returns the next character, or zero at the end of the file.
  char nextChar();

  long Fd;
  unsigned Position = 0, Filled = 0;
  char Buffer[512];
};

/// Finds the mapping that holds \p Address. \p Name is filled in as by
/// MapsReader::next().
bool findMapping(uintptr_t Address, Mapping &Result, char *Name = nullptr,
                 size_t NameSize = 0);

} // namespace backstop

#endif // BACKSTOP_OS_MAPS_H
