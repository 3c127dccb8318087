//===- Provisional.h - A shadow for code that runs early --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code can run before the runtime can: in ifunc resolvers, or as a
// malloc that the loader calls. It gets a small shadow for the part of the
// stack that it is on, which start-up later moves into the mirror.
//
// The %gs base alone describes that shadow, so any module can pick it up.
// Nothing here needs a relocation, thread-local storage or libc.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MIRROR_PROVISIONAL_H
#define BACKSTOP_MIRROR_PROVISIONAL_H

#include "common/Syscall.h"
#include "mirror/Layout.h"

#include <asm/prctl.h>
#include <sys/mman.h>

namespace backstop {

class Provisional {
public:
  explicit Provisional(uintptr_t Base) : Base(Base) {}

  static bool isBase(uintptr_t Base) { return Base % 8 == Signature; }

  /// The addresses that have slots.
  Range stack() const {
    uintptr_t Start =
        2 * (alignDown(Base, Slack) - distance(Base / 8 % Places));
    return {Start, Start + 4 * Granule};
  }

  Range mapping() const {
    uintptr_t Start = alignDown(Base, Slack) + stack().Start / 2;
    return {Start, Start + stack().size() / 2 + Slack + PageSize};
  }

  /// Whether this thread made it for the stack it is on. A base can also be
  /// inherited, and then describes memory that may be gone.
  bool isMine() const {
    uintptr_t Here = uintptr_t(__builtin_frame_address(0));
    return isBase(Base) && Here >= stack().Start && Here < stack().End &&
           alignDown(Base % Slack, 8 * Places) == threadTag();
  }

  /// Gives the calling thread a provisional shadow unless it has a shadow of
  /// either kind. Returns false if it is left without one.
  static bool ensure() {
    volatile uintptr_t Found = 0;
    sys(SYS_arch_prctl, ARCH_GET_GS, &Found);
    uintptr_t Base = Found;
    Found = 0; // It may be the secret origin.
    if (isOrigin(Base) || Provisional(Base).isMine())
      return true;
    return (!Base || isBase(Base)) && create();
  }

private:
  // Base = stack().Start / 2 + distance(Place) + threadTag() + 8 * Place + 2.
  static constexpr uintptr_t Signature = 2, Places = 8;
  static constexpr uintptr_t Granule = 256 << 10, Slack = Granule / 2;

  /// From the stack to its shadow: far enough to be free, and near enough to be
  /// out of the mirror's way.
  static constexpr uintptr_t distance(uintptr_t Place) {
    uintptr_t Size = (uintptr_t(1) << 39) + (Place << 32);
    return Place < Places / 2 ? -Size : Size;
  }

  static uintptr_t threadTag() { return sys(SYS_gettid) * 8 * Places % Slack; }

  static bool create() {
    uintptr_t Here = uintptr_t(__builtin_frame_address(0));
    uintptr_t Start = alignDown(Here - min(Here, 2 * Granule), Granule);
    for (uintptr_t Place = 0; Place < Places; ++Place) {
      uintptr_t Base =
          Start / 2 + distance(Place) + threadTag() + 8 * Place + Signature;
      Range Wanted = Provisional(Base).mapping();
      long Got =
          sys(SYS_mmap, Wanted.Start, Wanted.size(), PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (uintptr_t(Got) == Wanted.Start &&
          !sys(SYS_arch_prctl, ARCH_SET_GS, Base))
        return true;
      if (!failed(Got))
        sys(SYS_munmap, Got, Wanted.size());
    }
    return false;
  }

  uintptr_t Base;
};

} // namespace backstop

#endif // BACKSTOP_MIRROR_PROVISIONAL_H
