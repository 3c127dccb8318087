//===- Sealed.cpp - Data that is read-only after start-up -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A seal that cannot be applied stops the program: it is never skipped.
//
//===----------------------------------------------------------------------===//

#include "core/Sealed.h"
#include "core/Print.h"
#include "core/Settings.h"
#include "os/Memory.h"
#include "os/glibc/Process.h"

using namespace backstop;

/// Until this is set, every sealed object of this copy of the runtime is still
/// writable.
BACKSTOP_ALWAYS_WRITTEN static bool HasProtected;

static void protect(uintptr_t Start, size_t Size, int Protection) {
  __atomic_store_n(&HasProtected, true, __ATOMIC_RELAXED);
  if (long Error = os::protect(Start, Size, Protection))
    fatal("cannot-seal",
          "mprotect of the runtime's settings failed: %s\n"
          "HINT: allow mprotect in the sandbox, or raise vm.max_map_count",
          describeError(Error));
}

/// Returns null unless seals are being put off, which keeps the settings
/// writable. Only the process's own settings are sure to be sealed afterwards,
/// so no others are believed.
static DeferredSeals *deferredSeals() {
  const Settings &Own = *Memory.State;
  return Own.Seals.IsDeferring && &Own == &settings()
             ? const_cast<DeferredSeals *>(&Own.Seals)
             : nullptr;
}

void backstop::setWritable(void *Pages, size_t Size, bool Writable) {
  const auto Start = uintptr_t(Pages);
  if (DeferredSeals *Seals = deferredSeals())
    for (DeferredSeals::Seal &Entry : Seals->List) {
      // Unsealing frees the entry, and sealing takes a free one. A signal
      // handler may be doing the same.
      uintptr_t Expected = Writable ? Start : 0;
      if (__atomic_compare_exchange_n(&Entry.Start, &Expected,
                                      Writable ? 0 : Start, false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        if (!Writable)
          Entry.Size = Size;
        return;
      }
    }
  protect(Start, Size, PROT_READ | (Writable ? PROT_WRITE : 0));
}

void backstop::setModulePagesWritable(void *Pages, size_t Size, bool Writable) {
  setWritable(Pages, Size, Writable);
}

/// Writes to \p Page without reading it first, and changes nothing.
static void touch(void *Page) {
  // A compiler would turn the addition of zero into a read.
  if (char Zero = 0; !HasProtected)
    __atomic_compare_exchange_n(static_cast<volatile char *>(Page), &Zero, 0,
                                false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void backstop::prefault(void *Page) {
  if (deferredSeals())
    touch(Page);
}

void backstop::deferSeals() {
  if (!libc::isSingleThreaded())
    return;
  touch(&Memory.State);
  // A preloaded allocator may have been through this before the executable.
  if (DeferredSeals &Seals = Memory.State.unseal().Seals; !Seals.IsDeferring)
    Seals = {/*IsDeferring=*/true, {}};
  Memory.State.seal();
}

void backstop::applySeals() {
  DeferredSeals *Seals = deferredSeals();
  if (!Seals)
    return;
  Seals->IsDeferring = false;
  // Adjacent objects are joined first, while the list is still writable.
  for (DeferredSeals::Seal &Upper : Seals->List)
    for (DeferredSeals::Seal &Lower : Seals->List)
      if (Lower.Start && Lower.Start + Lower.Size == Upper.Start) {
        Lower.Size += Upper.Size;
        Upper.Start = 0;
      }
  for (const DeferredSeals::Seal &Run : Seals->List)
    if (Run.Start)
      protect(Run.Start, Run.Size, PROT_READ);
}
