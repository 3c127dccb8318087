//===- Early.cpp - A module before its constructor ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code can run before its module has started: in an ifunc resolver,
// as a malloc that the loader calls, or from another library's constructor.
//
// The origin cannot change under a live frame, and all threads share it. So the
// module takes the real one as soon as the runtime can make it, which is before
// any other thread can enter. Until then an executable has the wide provisional
// shadow, and a library a mapping of its own that grows with the one stack.
// Neither needs a relocation, thread-local storage or libc.
//
//===----------------------------------------------------------------------===//

#include "core/SetUpFailure.h"
#include "mechanisms/splitstack/Module.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/glibc/Process.h"
#include "services/mirror/Module.h"
#include "services/mirror/Provisional.h"

using namespace backstop;
using namespace backstop::splitstack;

namespace {
enum class Phase : char {
  Unrelocated,
  /// Relocated before libc had an environment, so along with the program. Once
  /// libc has one, every module is relocated.
  LoadedFirst,
  /// Relocated by dlopen, or in a static program.
  LoadedLater,
};
} // namespace

BACKSTOP_ALWAYS_WRITTEN static Phase Progress;

/// The addresses that the module's own mapping serves before it grows.
BACKSTOP_ALWAYS_WRITTEN static Range Served;
BACKSTOP_ALWAYS_WRITTEN static uintptr_t Mapped;

/// How much that is, around the first call. Later ones may come from above it.
constexpr uintptr_t Above = 256 << 10, Below = 1 << 20;
constexpr uintptr_t MappedSize = (Below + Above) / 2;

/// Room for it to grow into, which is more than any thread's stack needs.
constexpr uintptr_t Headroom = uintptr_t(1) << 38;

static uintptr_t here() { return uintptr_t(__builtin_frame_address(0)); }

static void freeMapping() {
  if (Mapped)
    provisional::unmapGrown({Mapped, Mapped + MappedSize});
  Mapped = 0;
}

extern "C" {
/// Resolvers like this one run after the module's other data relocations.
__attribute__((used)) static auto noteRelocation() -> void (*)() {
  Progress = libc::environment() ? Phase::LoadedLater : Phase::LoadedFirst;
  return freeMapping;
}

__attribute__((ifunc("noteRelocation"))) void
__backstop_splitstack_free_provisional();
}

/// The call through the ifunc makes every linker keep its resolver.
void splitstack::freeProvisionalOrigin() {
  __backstop_splitstack_free_provisional();
}

static bool isOnServedStack() {
  if (here() >= Served.Start)
    return here() < Served.End;
  return Served.Start - here() < Headroom && isReadable(slotOf(here()));
}

static bool mayStart() {
  if (Progress == Phase::Unrelocated)
    return false;
  // Otherwise dlopen may yet fail, and take the runtime away.
  return __backstop_splitstack_mirror_origin_v1() ||
         (Progress == Phase::LoadedFirst && libc::environment());
}

/// An origin that serves every stack and thread, or zero.
static uintptr_t findSharedOrigin() {
  if (IsExecutable)
    provisional::ensureWide();
  else
    enterMirror(Progress != Phase::Unrelocated);
  uintptr_t Base = provisional::askForBase();
  return isOrigin(Base) || (IsExecutable && Base == WideOrigin) ? Base : 0;
}

static void mapOwnOrigin() {
  uintptr_t Lowest = alignDown(here() - min(here(), Below), PageSize);
  // Well below the stack, where it can grow and is out of the mirror's way.
  // Each module that needs one takes the next free place.
  for (uintptr_t Place = 1; Place <= 64 && !Mapped; ++Place) {
    uintptr_t Wanted =
        max(Lowest, 4 * Headroom) - Headroom - Place * (Headroom / 64);
    long Got =
        os::map(Wanted, MappedSize, PROT_READ | PROT_WRITE, MAP_GROWSDOWN);
    if (uintptr_t(Got) == Wanted)
      Mapped = Wanted;
    else if (!failed(Got))
      os::unmap(Got, MappedSize);
  }
  if (!Mapped)
    failSetUp();
  // The caller's return address lies a register save area above here().
  Served = {Lowest, Lowest + Below + Above - 2 * PageSize};
  State.Origin = Mapped - Lowest / 2 + OriginSignature - BACKSTOP_SKEW;
}

static void requireEarlyOrigin() {
  // A frame may be live on the module's own mapping.
  if (Mapped && isOnServedStack())
    return;
  const uintptr_t Shared = findSharedOrigin();
  Update Alone;
  if (State.Ready)
    return;
  if (Shared) {
    freeMapping();
    State.Origin = Shared - BACKSTOP_SKEW;
  } else if (Mapped) {
    failSetUp("split-stack code has switched stacks while its module is being "
              "relocated\nHINT: exclude the functions that an ifunc resolver "
              "runs on another stack\n");
  } else {
    mapOwnOrigin();
  }
}

/// Continues StartEarly.S.
extern "C" void __backstop_splitstack_serve_early() {
  if (mayStart())
    splitstack::startModule(nullptr);
  if (!State.Ready)
    requireEarlyOrigin();
}
