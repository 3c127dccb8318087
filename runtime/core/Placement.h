//===- Placement.h - Where the program's mappings may go --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An allocator may unmap addresses to which stale pointers lead. Every stand-in
// that maps asks here, so that no mapping makes those pointers work again.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_PLACEMENT_H
#define BACKSTOP_CORE_PLACEMENT_H

#include "core/Hooks.h"
#include "os/CallNumbers.h"
#include "os/Memory.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/shm.h>

namespace backstop {

inline bool isWithheld(uintptr_t Start, size_t Size) {
  for (auto *Ask : hook::IsWithheld)
    if (Ask(Start, Size))
      return true;
  return false;
}

/// Clears \p Address if it is a hint that must not be taken. Returns the error
/// with which mmap is to fail, or zero. MAP_FIXED always has its way.
inline long checkPlacement(uintptr_t &Address, size_t Size, int Flags) {
  const bool IsExact = Flags & MAP_FIXED_NOREPLACE;
  if (!Address || (Flags & MAP_FIXED && !IsExact) || !isWithheld(Address, Size))
    return 0;
  Address = 0;
  return IsExact ? -EEXIST : 0;
}

/// Returns the error with which shmat is to fail, or zero. SHM_REMAP always has
/// its way.
inline long checkAttachment(int Id, uintptr_t Address, int Flags) {
  return Address && !(Flags & SHM_REMAP) && hook::IsWithheld.first() &&
                 isWithheld(alignDown(Address, PageSize), os::sharedSize(Id))
             ? -EINVAL
             : 0;
}

/// Returns the optional argument of mremap, or zero.
inline uintptr_t findRemapTarget(int Flags, va_list Rest) {
  return Flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)
             ? uintptr_t(va_arg(Rest, void *))
             : 0;
}

/// Lasts for a call of mremap. It clears a hint that must not be taken, and
/// puts a page in the way of a mapping that must not grow where it is.
/// MREMAP_FIXED always has its way.
class RemapPlacement {
public:
  RemapPlacement(uintptr_t Start, size_t Size, size_t NewSize, int Flags,
                 uintptr_t &To) {
    if (Flags & MREMAP_FIXED)
      return;
    checkPlacement(To, NewSize, /*Flags=*/0);
    const uintptr_t End = alignUp(Start + Size, PageSize);
    if (Size && Start + NewSize > End && isWithheld(End, Start + NewSize - End))
      Obstacle = os::map(End, PageSize, PROT_NONE, MAP_FIXED_NOREPLACE);
  }
  ~RemapPlacement() {
    if (!failed(Obstacle))
      os::unmap(Obstacle, PageSize);
  }
  RemapPlacement(const RemapPlacement &) = delete;
  RemapPlacement &operator=(const RemapPlacement &) = delete;

private:
  long Obstacle = -ENOENT;
};

constexpr bool isPlacingCall(long Number) {
  const auto Kind = os::Call(Number);
  return Kind == os::Call::Mmap || Kind == os::Call::Mremap ||
         Kind == os::Call::Shmat;
}

/// Applies the above to such a call by number, which \p Next then makes.
template <typename Function>
long placeByNumber(Function Next, long Number, uintptr_t A, long B, long C,
                   long D, uintptr_t E, long F) {
  if (os::Call(Number) == os::Call::Mremap) {
    const RemapPlacement Placement(A, B, C, D, E);
    return Next(Number, A, B, C, D, E, F);
  }
  const long Error = os::Call(Number) == os::Call::Mmap
                         ? checkPlacement(A, B, D)
                         : checkAttachment(A, B, C);
  return Error ? setErrno(Error) : Next(Number, A, B, C, D, E, F);
}

} // namespace backstop

#endif // BACKSTOP_CORE_PLACEMENT_H
