//===- Protections.cpp - What mprotect has done to shared memory ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Protections.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

static int rightsOf(const Mapping &Each) {
  return (Each.Readable ? PROT_READ : 0) | (Each.Writable ? PROT_WRITE : 0) |
         (Each.Executable ? PROT_EXEC : 0);
}

bool Protections::add(const Mapping &Each) {
  if ((Count + 1) * sizeof(Each) > Size) {
    const size_t NewSize = max(2 * Size, PageSize);
    const long New =
        Known ? os::resize(uintptr_t(Known), Size, NewSize, /*MayMove=*/true)
              : os::map(0, NewSize, PROT_READ | PROT_WRITE);
    if (failed(New))
      return false;
    Known = reinterpret_cast<Mapping *>(New);
    Size = NewSize;
  }
  Known[Count++] = Each;
  return true;
}

void Protections::record(bool (*IsOurs)(uintptr_t Address)) {
  MapsReader Maps;
  for (Mapping Each; Maps.next(Each);)
    if (Each.Shared && rightsOf(Each) != (PROT_READ | PROT_WRITE) &&
        IsOurs(Each.Start) && !add(Each))
      return;
}

void Protections::allowReading() const {
  for (const Mapping *Each = Known; Each != Known + Count; ++Each)
    if (!Each->Readable)
      os::protect(Each->Start, Each->End - Each->Start,
                  rightsOf(*Each) | PROT_READ);
}

void Protections::restore() const {
  for (const Mapping *Each = Known; Each != Known + Count; ++Each)
    os::protect(Each->Start, Each->End - Each->Start, rightsOf(*Each));
}

void Protections::forget() {
  if (Known)
    heap::unmapPages(uintptr_t(Known), Size);
  *this = {};
}

} // namespace backstop::oscar
