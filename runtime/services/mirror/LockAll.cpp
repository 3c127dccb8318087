//===- LockAll.cpp - mlockall without the mirror --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel's mlockall(MCL_CURRENT) would count the mirror against
// RLIMIT_MEMLOCK or, for a privileged process, fill it. This locks the other
// mappings one by one. Shadow pages stay unlocked.
//
//===----------------------------------------------------------------------===//

#include "os/Maps.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "services/mirror/Process.h"
#include "services/mirror/Reserve.h"
#include "services/mirror/Segment.h"

using namespace backstop;

/// Calls \p Visit with each of the program's own mappings. No list of the
/// mirror's is kept, as it would give the origin away.
template <typename Visitor> static long forEachLockable(Visitor Visit) {
  const uintptr_t Origin = currentOrigin();
  MapsReader Reader;
  char Name[2];
  for (Mapping Entry; Reader.next(Entry, Name, sizeof(Name));) {
    Range R = {Entry.Start, Entry.End};
    if (R.within(UserSpace).empty())
      continue;
    bool Unnamed = !Name[0];
    bool IsEmpty =
        Unnamed && !Entry.Readable && !Entry.Writable && !Entry.Executable;
    if (!Unnamed || !isPartOfMirror(Entry, Origin))
      Visit(R, IsEmpty);
  }
  return Reader.error();
}

/// Whether the process may lock \p Size bytes; if not, the kernel's error.
static long checkLimit(uintptr_t Size) {
  const rlimit Limit = os::getLimit(RLIMIT_MEMLOCK, /*Fallback=*/0);
  if (Size <= Limit.rlim_cur)
    return 0;
  // Only the kernel knows whether a capability counts in this namespace.
  long Probe = mapAnywhere(Limit.rlim_cur + PageSize, PROT_NONE, MAP_LOCKED);
  if (failed(Probe))
    return Probe == -EPERM ? -EPERM : -ENOMEM;
  os::unmap(Probe, Limit.rlim_cur + PageSize);
  return 0;
}

static bool locksNewMappings() {
  long Probe = mapAnywhere(PageSize, PROT_NONE);
  if (failed(Probe))
    return Probe == -EAGAIN;
  bool Locked = isLocked(Probe);
  os::unmap(Probe, PageSize);
  return Locked;
}

/// Without /proc, a privileged process can still lock pages as they are used.
static long lockOnFault(int Flags) {
  long Error = os::lockAllPages(Flags | MCL_ONFAULT);
  if (Error || !(Flags & MCL_FUTURE))
    return Error;
  return os::lockAllPages(Flags & ~MCL_CURRENT);
}

static long lockCurrent(int Flags) {
  uintptr_t Size = 0, EmptySize = 0;
  auto Count = [&](Range R, bool IsEmpty) {
    (IsEmpty ? EmptySize : Size) += R.size();
  };
  if (forEachLockable(Count))
    return lockOnFault(Flags);
  if (long Error = checkLimit(Size))
    return Error;

  // As the system call does, this sets or cancels the locking of new mappings.
  if (Flags & MCL_FUTURE) {
    if (long Error = os::lockAllPages(Flags & ~MCL_CURRENT))
      return Error;
  } else if (locksNewMappings()) {
    os::unlockAllPages();
  }

  // Inaccessible memory is locked too, since malloc opens up its arenas bit by
  // bit. It has no pages yet and may be one of the mirror's fences, so it is
  // left out if it would break the limit.
  bool AllFits = !checkLimit(Size + EmptySize);
  // Like the kernel, pass over what cannot be faulted in or has just gone.
  return forEachLockable([&](Range R, bool IsEmpty) {
    if (IsEmpty && !AllFits)
      return;
    if (Flags & MCL_ONFAULT)
      os::lockPagesOnFault(R.Start, R.size());
    else
      os::lockPages(R.Start, R.size());
  });
}

long __backstop_mirror_mlockall_v1(int Flags) {
  if (Flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
    return -EINVAL;
  if (!(Flags & MCL_CURRENT) || runsWithoutMirror())
    return os::lockAllPages(Flags);
  long Error = lockCurrent(Flags);
  forgetOrigin(2048);
  return Error;
}
