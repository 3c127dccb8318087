//===- InterposeCalls.cpp - System calls that concern the mirror ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Stands in for libc's wrappers, in dynamic and static executables. Definitions
// are weak, so a program's own take their place. Where no successor is known,
// they make the system call themselves.
//
//===----------------------------------------------------------------------===//

#include "core/AddressLimit.h"
#include "core/Placement.h"
#include "os/Memory.h"
#include "os/glibc/Signals.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/MirrorExports.h"
#include "services/mirror/Shrink.h"

#include <stdarg.h>

using namespace backstop;

static const Successors &next() { return *__backstop_mirror_successors_v3(); }

/// Like libc's function, this lets no one block libc's own signals.
static long changeMask(int How, const sigset_t *New, sigset_t *Old) {
  const SignalSet Wanted = New ? libc::kernelSet(*New) & ~libc::OwnSignals : 0;
  return os::changeSignalMask(How, New ? &Wanted : nullptr,
                              Old ? &libc::kernelSet(*Old) : nullptr);
}

/// Until the mirror has started, errno may be out of reach.
static bool isRefused(void *Result) {
  return Result == MAP_FAILED && hasMirror() && errno == ENOMEM;
}

/// Calls \p Map, and again if that has failed only for the runtime's sake.
template <typename Function>
static void *mapWithRetry(size_t Size, Function Map) {
  auto Request = [&] {
    void *Result = Map();
    return isRefused(Result) && adaptToUnseenLimit() ? Map() : Result;
  };
  return requestRoom(Size, Request, isRefused);
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak)) void *mmap(void *Address, size_t Size,
                                                 int Protection, int Flags,
                                                 int Fd,
                                                 off_t Offset) noexcept {
  auto Start = uintptr_t(Address);
  if (const long Error = checkPlacement(Start, Size, Flags))
    return reinterpret_cast<void *>(setErrno(Error));
  // Only MAP_FIXED would replace the slots that remain.
  if (Start && !makeRoomFor(Start, Size) && Flags & MAP_FIXED)
    return reinterpret_cast<void *>(setErrno(-ENOMEM));
  return mapWithRetry(Size, [&] {
    if (auto *Next = next().Mmap)
      return Next(reinterpret_cast<void *>(Start), Size, Protection, Flags, Fd,
                  Offset);
    return reinterpret_cast<void *>(
        setErrno(os::mapAsAsked(Start, Size, Protection, Flags, Fd, Offset)));
  });
}

BACKSTOP_EXPORT __attribute__((weak)) void *
mremap(void *Address, size_t Size, size_t NewSize, int Flags, ...) noexcept {
  va_list Rest;
  va_start(Rest, Flags);
  uintptr_t To = findRemapTarget(Flags, Rest);
  va_end(Rest);
  const RemapPlacement Placement(uintptr_t(Address), Size, NewSize, Flags, To);
  if (Flags & MREMAP_FIXED && !makeRoomFor(To, NewSize))
    return reinterpret_cast<void *>(setErrno(-ENOMEM));
  return mapWithRetry(NewSize, [&] {
    if (auto *Next = next().Mremap)
      return Next(Address, Size, NewSize, Flags, To);
    return reinterpret_cast<void *>(setErrno(
        os::remapAsAsked(uintptr_t(Address), Size, NewSize, Flags, To)));
  });
}

BACKSTOP_EXPORT __attribute__((weak)) int munmap(void *Address,
                                                 size_t Size) noexcept {
  __backstop_mirror_note_unmapping_v1(uintptr_t(Address), Size);
  if (auto *Next = next().Munmap)
    return Next(Address, Size);
  return setErrno(os::unmap(uintptr_t(Address), Size));
}

BACKSTOP_EXPORT __attribute__((weak)) void *shmat(int Id, const void *Address,
                                                  int Flags) noexcept {
  const auto Start = uintptr_t(Address);
  if (const long Error = checkAttachment(Id, Start, Flags))
    return reinterpret_cast<void *>(setErrno(Error));
  if (Start)
    makeRoomFor(Start, PageSize);
  return mapWithRetry(PageSize, [&] {
    if (auto *Next = next().Shmat)
      return Next(Id, Address, Flags);
    return reinterpret_cast<void *>(
        setErrno(os::attachShared(Id, Start, Flags)));
  });
}

BACKSTOP_EXPORT __attribute__((weak)) int
sigprocmask(int How, const sigset_t *New, sigset_t *Old) noexcept {
  MaskFunction *Direct = [](int How, const sigset_t *New, sigset_t *Old) {
    return int(setErrno(changeMask(How, New, Old)));
  };
  MaskFunction *Next = next().Sigprocmask;
  return __backstop_mirror_change_mask_v1(Next ? Next : Direct, How, New, Old);
}

BACKSTOP_EXPORT __attribute__((weak)) int
pthread_sigmask(int How, const sigset_t *New, sigset_t *Old) noexcept {
  MaskFunction *Direct = [](int How, const sigset_t *New, sigset_t *Old) {
    return int(-changeMask(How, New, Old));
  };
  MaskFunction *Next = next().PthreadSigmask;
  return __backstop_mirror_change_mask_v1(Next ? Next : Direct, How, New, Old);
}

BACKSTOP_EXPORT __attribute__((weak)) int arch_prctl(int Code,
                                                     uintptr_t Address) {
  return setErrno(__backstop_mirror_arch_prctl_v1(Code, Address));
}

BACKSTOP_EXPORT __attribute__((weak, alias("mmap"))) decltype(mmap64) mmap64;
// NOLINTEND(readability-identifier-naming)
