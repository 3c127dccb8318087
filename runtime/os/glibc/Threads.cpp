//===- Threads.cpp - libc's lists of threads ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread's descriptor is on one of two circular lists, for stacks that libc
// has made and for the others. Their heads lie side by side in the loader's
// data, so the calling thread's own descriptor leads to both.
//
//===----------------------------------------------------------------------===//

#include "os/glibc/Threads.h"
#include "arch/x86_64/CPU.h"
#include "os/Peek.h"

namespace backstop {

/// These are the offsets of the links and of the ID in a descriptor.
constexpr uintptr_t LinksOffset = 0x2c0, IdOffset = 0x2d0;
constexpr uintptr_t LinksSize = 2 * sizeof(void *);

/// A descriptor starts with its own address.
static bool isDescriptor(uintptr_t Links) {
  return Links > LinksOffset &&
         peekOrZero(Links - LinksOffset) == Links - LinksOffset;
}

/// Visits the descriptors from \p Links on, and returns the head at which they
/// end, or zero.
template <typename Visitor>
static uintptr_t follow(uintptr_t Links, Visitor Visit) {
  constexpr unsigned MaxThreads = 1 << 22;
  for (unsigned Count = 0; isDescriptor(Links); Links = peekOrZero(Links)) {
    if (++Count > MaxThreads)
      return 0;
    if (const int Id = peekOrZero<int>(Links - LinksOffset + IdOffset); Id > 0)
      Visit(Id);
  }
  return Links;
}

long libc::forEachThread(void (*Visit)(unsigned Id, void *Context),
                         void *Context) {
  const uintptr_t Own = arch::threadPointer() + LinksOffset;
  // A child of vfork or of a raw clone has its parent's ID there.
  if (!isDescriptor(Own) ||
      peekOrZero<int>(Own - LinksOffset + IdOffset) != os::threadId())
    return -ENOSYS;
  const uintptr_t OwnHead = follow(Own, [](unsigned) {});
  bool HasOwn = false;
  for (uintptr_t Each = peekOrZero(OwnHead); !HasOwn && isDescriptor(Each);
       Each = peekOrZero(Each))
    HasOwn = Each == Own;
  if (!HasOwn)
    return -EAGAIN;
  // On one side lies the other list. On the other lies a list of unused stacks,
  // or something that leads to no descriptor.
  for (uintptr_t Head = OwnHead - LinksSize; Head <= OwnHead + LinksSize;
       Head += LinksSize)
    if (const uintptr_t First = peekOrZero(Head);
        isDescriptor(First) &&
        follow(First, [&](unsigned Id) { Visit(Id, Context); }) != Head)
      return -EAGAIN;
  return 0;
}

} // namespace backstop
