//===- Memory.h - Mapping and protecting memory -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protections and flags are those of <sys/mman.h>. Every range starts at a page
// boundary. os/Error.h says how these functions fail.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_MEMORY_H
#define BACKSTOP_OS_MEMORY_H

#include "os/Error.h"

#include <sys/mman.h>
#include <sys/shm.h>

namespace backstop::os {

/// Maps private, zero-filled memory and returns its address. \p Address is only
/// a hint unless \p Flags, which are added to mmap's, say otherwise.
BACKSTOP_INLINE long map(uintptr_t Address, size_t Size, int Protection,
                         int Flags = 0);

/// Maps writable, zero-filled memory that aliases and children can share.
BACKSTOP_INLINE long mapShared(size_t Size, int Flags = 0);

/// Whether a sandbox refuses shared mappings. This maps nothing.
BACKSTOP_INLINE bool refusesSharedMemory();

// These pass a program's own arguments to mmap, mremap and shmat.
BACKSTOP_INLINE long mapAsAsked(uintptr_t Address, size_t Size, int Protection,
                                int Flags, int Fd, int64_t Offset);
BACKSTOP_INLINE long remapAsAsked(uintptr_t Start, size_t Size, size_t NewSize,
                                  int Flags, uintptr_t To);
BACKSTOP_INLINE long attachShared(int Id, uintptr_t Address, int Flags);

/// Returns the size of the segment that attachShared() would map, or zero.
BACKSTOP_INLINE size_t sharedSize(int Id);

/// Maps a private copy of part of a file.
BACKSTOP_INLINE long mapFile(int Fd, uint64_t Offset, size_t Size,
                             int Protection);

/// Maps inaccessible memory exactly at \p Start, and never replaces a mapping.
/// Returns 0 or an error, which is -EEXIST if a mapping is in the way.
long mapNoReplace(uintptr_t Start, size_t Size, int Flags = 0);

/// Whether no page of the range is mapped. The answer holds even if a resource
/// limit forbids mapping that much.
bool isUnmapped(uintptr_t Start, size_t Size);

/// Whether any page of the range is mapped. This maps nothing, even for a
/// moment, but an emulator and Linux before 4.17 always say no.
BACKSTOP_INLINE bool hasMapping(uintptr_t Start, size_t Size);

/// Returns 0 if every page of the range is mapped, and -ENOMEM if one is not.
BACKSTOP_INLINE long checkMapped(uintptr_t Start, size_t Size);

/// Sets the lowest bit of one byte for each page that is in memory.
BACKSTOP_INLINE long getResidence(uintptr_t Start, size_t Size, uint8_t *Bytes);

BACKSTOP_INLINE long unmap(uintptr_t Start, size_t Size);
BACKSTOP_INLINE long protect(uintptr_t Start, size_t Size, int Protection);

/// Resizes a mapping and returns its address, which changes only if \p MayMove.
BACKSTOP_INLINE long resize(uintptr_t Start, size_t Size, size_t NewSize,
                            bool MayMove);

/// Moves a mapping to \p To, where it replaces whatever is mapped.
BACKSTOP_INLINE long move(uintptr_t Start, size_t Size, uintptr_t To,
                          size_t NewSize);

/// Moves the pages of a private mapping to a new one, and returns its address.
/// The old mapping stays, empty. This needs Linux 5.7.
BACKSTOP_INLINE long moveContents(uintptr_t Start, size_t Size);

/// Maps the shared memory at \p Start a second time, at \p To.
BACKSTOP_INLINE long alias(uintptr_t Start, size_t Size, uintptr_t To);

enum class Advice {
  /// Frees private pages, which then read as zero. Locked pages give -EINVAL.
  Discard,
  /// Like Discard, but also for locked pages.
  DiscardLocked,
  /// Frees shared pages, in all of their aliases.
  DiscardShared,
  NoHugePages,
  NoReadAhead,
  MoreReadAhead,
  ExcludeFromDumps,
  IncludeInDumps,
  /// A child of fork does not get the mapping.
  ExcludeFromFork,
  /// A child of fork finds the pages zeroed.
  WipeOnFork,
  /// Faults the pages in, as a read or a write of each would.
  PopulateRead,
  PopulateWrite,
  /// Makes the pages inaccessible without splitting the mapping.
  InstallGuard,
  RemoveGuard,
};

/// A kernel that is too old for the advice returns -EINVAL.
BACKSTOP_INLINE long advise(uintptr_t Start, size_t Size, Advice What);

/// Keeps pages in memory: at once, or each when it is first touched.
BACKSTOP_INLINE long lockPages(uintptr_t Start, size_t Size);
BACKSTOP_INLINE long lockPagesOnFault(uintptr_t Start, size_t Size);
BACKSTOP_INLINE long unlockPages(uintptr_t Start, size_t Size);

/// \p Flags are those of mlockall.
BACKSTOP_INLINE long lockAllPages(int Flags);
BACKSTOP_INLINE long unlockAllPages();

/// Returns the end of the heap that brk manages.
BACKSTOP_INLINE uintptr_t programBreak();

/// Whether the machine has swap space. It is assumed to if the kernel is
/// silent.
bool hasSwap();

} // namespace backstop::os

#include "os/linux/Memory.inc"

#endif // BACKSTOP_OS_MEMORY_H
