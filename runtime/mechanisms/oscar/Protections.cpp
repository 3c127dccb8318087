//===- Protections.cpp - What mprotect has done to shared memory ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Protections.h"
#include "core/Print.h"
#include "mechanisms/oscar/Limits.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

static int rightsOf(const Mapping &Each) {
  return (Each.Readable ? PROT_READ : 0) | (Each.Writable ? PROT_WRITE : 0) |
         (Each.Executable ? PROT_EXEC : 0);
}

bool Protections::add(const Mapping &Each) {
  if (Count < FewCount) {
    Few[Count++] = Each;
    return true;
  }
  if ((Count - FewCount + 1) * sizeof(Each) > MoreSize) {
    const size_t NewSize = max(2 * MoreSize, PageSize);
    const long New =
        More ? os::resize(uintptr_t(More), MoreSize, NewSize, /*MayMove=*/true)
             : os::map(0, NewSize, PROT_READ | PROT_WRITE);
    if (failed(New))
      return false;
    More = reinterpret_cast<Mapping *>(New);
    MoreSize = NewSize;
  }
  More[Count++ - FewCount] = Each;
  return true;
}

void Protections::record(bool (*IsOurs)(uintptr_t Address)) {
  MapsReader Maps;
  for (Mapping Each; Maps.next(Each);) {
    if (!Each.Shared || rightsOf(Each) == (PROT_READ | PROT_WRITE) ||
        !IsOurs(Each.Start) || add(Each))
      continue;
    if (static bool HasWarned; isFirstTime(HasWarned))
      warn("for lack of memory, a child loses what mprotect gave to some small "
           "objects");
    return;
  }
}

void Protections::allowReading() const {
  for (size_t I = 0; I < Count; ++I)
    if (const Mapping &Each = at(I); !Each.Readable)
      os::protect(Each.Start, Each.End - Each.Start,
                  rightsOf(Each) | PROT_READ);
}

void Protections::restore() const {
  for (size_t I = 0; I < Count; ++I)
    os::protect(at(I).Start, at(I).End - at(I).Start, rightsOf(at(I)));
}

void Protections::forget() {
  if (More)
    heap::unmapPages(uintptr_t(More), MoreSize);
  More = nullptr;
  Count = MoreSize = 0;
}

} // namespace backstop::oscar
