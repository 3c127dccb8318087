//===- Memory.inc - Linux's definitions for os/Memory.h ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Syscall.h"

namespace backstop::os {

BACKSTOP_INLINE int encodeAdvice(Advice What) {
  // The advice that is given by number is too recent for some libc's headers.
  switch (What) {
  case Advice::Discard:
    return MADV_DONTNEED;
  case Advice::DiscardLocked:
    return 24; // MADV_DONTNEED_LOCKED
  case Advice::DiscardShared:
    return MADV_REMOVE;
  case Advice::NoHugePages:
    return MADV_NOHUGEPAGE;
  case Advice::NoReadAhead:
    return MADV_RANDOM;
  case Advice::MoreReadAhead:
    return MADV_SEQUENTIAL;
  case Advice::ExcludeFromDumps:
    return MADV_DONTDUMP;
  case Advice::IncludeInDumps:
    return MADV_DODUMP;
  case Advice::ExcludeFromFork:
    return MADV_DONTFORK;
  case Advice::WipeOnFork:
    return MADV_WIPEONFORK;
  case Advice::PopulateRead:
    return 22; // MADV_POPULATE_READ
  case Advice::PopulateWrite:
    return 23; // MADV_POPULATE_WRITE
  case Advice::InstallGuard:
    return 102; // MADV_GUARD_INSTALL
  case Advice::RemoveGuard:
    return 103; // MADV_GUARD_REMOVE
  }
  __builtin_unreachable();
}

inline long map(uintptr_t Address, size_t Size, int Protection, int Flags) {
  return sys(SYS_mmap, Address, Size, Protection,
             Flags | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

inline long mapShared(size_t Size, int Flags) {
  return sys(SYS_mmap, 0, Size, PROT_READ | PROT_WRITE,
             Flags | MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

inline bool refusesSharedMemory() {
  // A filter answers before the kernel finds that there is no such file.
  return sys(SYS_mmap, 0, PageSize, PROT_NONE, MAP_SHARED, -1, 0) != -EBADF;
}

inline long mapAsAsked(uintptr_t Address, size_t Size, int Protection,
                       int Flags, int Fd, int64_t Offset) {
  return sys(SYS_mmap, Address, Size, Protection, Flags, Fd, Offset);
}

inline long remapAsAsked(uintptr_t Start, size_t Size, size_t NewSize,
                         int Flags, uintptr_t To) {
  return sys(SYS_mremap, Start, Size, NewSize, Flags, To);
}

inline long attachShared(int Id, uintptr_t Address, int Flags) {
  return sys(SYS_shmat, Id, Address, Flags);
}

inline size_t sharedSize(int Id) {
  shmid_ds Status = {};
  sys(SYS_shmctl, Id, IPC_STAT, &Status);
  return Status.shm_segsz;
}

inline long mapFile(int Fd, uint64_t Offset, size_t Size, int Protection) {
  return sys(SYS_mmap, 0, Size, Protection, MAP_PRIVATE, Fd, Offset);
}

inline bool hasMapping(uintptr_t Start, size_t Size) {
  // The kernel looks for an overlap before it finds that the request is neither
  // private nor shared.
  return sys(SYS_mmap, Start, Size, PROT_NONE,
             MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == -EEXIST;
}

inline long checkMapped(uintptr_t Start, size_t Size) {
  return sys(SYS_msync, Start, Size, MS_ASYNC);
}

inline long getResidence(uintptr_t Start, size_t Size, uint8_t *Bytes) {
  return sys(SYS_mincore, Start, Size, Bytes);
}

inline long unmap(uintptr_t Start, size_t Size) {
  return sys(SYS_munmap, Start, Size);
}

inline long protect(uintptr_t Start, size_t Size, int Protection) {
  return sys(SYS_mprotect, Start, Size, Protection);
}

inline long resize(uintptr_t Start, size_t Size, size_t NewSize, bool MayMove) {
  return remapAsAsked(Start, Size, NewSize, MayMove ? MREMAP_MAYMOVE : 0, 0);
}

inline long move(uintptr_t Start, size_t Size, uintptr_t To, size_t NewSize) {
  return remapAsAsked(Start, Size, NewSize, MREMAP_MAYMOVE | MREMAP_FIXED, To);
}

inline long moveContents(uintptr_t Start, size_t Size) {
  return remapAsAsked(Start, Size, Size, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, 0);
}

inline long alias(uintptr_t Start, size_t Size, uintptr_t To) {
  return move(Start, 0, To, Size);
}

inline long advise(uintptr_t Start, size_t Size, Advice What) {
  return sys(SYS_madvise, Start, Size, encodeAdvice(What));
}

inline long lockPages(uintptr_t Start, size_t Size) {
  return sys(SYS_mlock, Start, Size);
}

inline long lockPagesOnFault(uintptr_t Start, size_t Size) {
  return sys(SYS_mlock2, Start, Size, MLOCK_ONFAULT);
}

inline long unlockPages(uintptr_t Start, size_t Size) {
  return sys(SYS_munlock, Start, Size);
}

inline long lockAllPages(int Flags) { return sys(SYS_mlockall, Flags); }

inline long unlockAllPages() { return sys(SYS_munlockall); }

inline uintptr_t programBreak() { return sys(SYS_brk, 0); }

} // namespace backstop::os
