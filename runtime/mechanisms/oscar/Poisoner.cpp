//===- Poisoner.cpp - A substitute for guard markers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Poisoner.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/ForkState.h"
#include "mechanisms/oscar/Limits.h"
#include "os/Files.h"
#include "os/Memory.h"
#include "os/Poison.h"

namespace backstop::oscar {

constexpr int NotOpen = 0, Unavailable = -1;

/// This changes under ArenaMutex.
static int Descriptor = NotOpen;

static bool isUsable(int Fd) {
  return Fd != NotOpen &&
         os::isPoisoner(Fd, alignDown(uintptr_t(&Descriptor), PageSize));
}

/// Returns a descriptor that works, or an error.
static long openIfClosed() {
  const heap::ScopedLock Lock(ArenaMutex);
  if (Descriptor == Unavailable || isUsable(Descriptor))
    return Descriptor;
  const long Fd = os::openPoisoner();
  if (Fd == -EMFILE || Fd == -ENFILE || Fd == -ENOMEM)
    return Fd;
  __atomic_store_n(&Descriptor, failed(Fd) ? Unavailable : Fd,
                   __ATOMIC_RELEASE);
  return Fd;
}

static long tryToPoison(int Fd, uintptr_t Start, size_t Size) {
  const long Error = os::advise(Start, Size, os::Advice::DiscardLocked);
  return Error ? Error : os::poison(Fd, Start, Size);
}

static long allowPoison(int Fd, const View &Parent) {
  // A mapping is split where this ends, and dedicated views are often merged.
  const size_t Step = Parent.Is == View::Kind::Dedicated ? 1 << 30 : PageSize;
  const uintptr_t Start = alignDown(Parent.Start, Step);
  return os::allowPoison(Fd, Start, alignUp(Parent.End, Step) - Start);
}

bool poisonPages(const View &Parent, uintptr_t Start, uintptr_t End) {
  long Fd = __atomic_load_n(&Descriptor, __ATOMIC_ACQUIRE);
  // A sandbox as strict as that would kill the process for the calls below.
  if (Fd == Unavailable || !Parameters->CanAlias || !mayRemap())
    return false;
  if (Fd != NotOpen && !tryToPoison(Fd, Start, End - Start))
    return true;
  return !failed(Fd = openIfClosed()) && !allowPoison(Fd, Parent) &&
         !tryToPoison(Fd, Start, End - Start);
}

void dropInheritedPoisoner() {
  if (Descriptor == Unavailable)
    return;
  // If the child's next one took its number, the parent would poison the child.
  if (!childSharesDescriptors() && isUsable(Descriptor))
    os::close(Descriptor);
  Descriptor = NotOpen;
}

} // namespace backstop::oscar
