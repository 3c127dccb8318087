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
// module starts at the first call that comes after the loader has finished
// relocating, which is before any other thread can enter it. Until then it has
// a provisional origin, for a part of the one stack. That needs no relocation,
// thread-local storage or libc.
//
//===----------------------------------------------------------------------===//

#include "common/SetUpFailure.h"
#include "common/Syscall.h"
#include "mirror/Layout.h"
#include "splitstack/Module.h"

#include <sys/mman.h>

using namespace backstop;
using namespace backstop::splitstack;

extern "C" char **__environ;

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

/// The addresses that the provisional origin serves, if there is one.
BACKSTOP_ALWAYS_WRITTEN static Range Served;
BACKSTOP_ALWAYS_WRITTEN static uintptr_t Mapped;

/// How much that is, around the first call. Later ones may come from above it.
constexpr uintptr_t Above = 256 << 10, Below = 1 << 20;
/// With an inaccessible page in front.
constexpr uintptr_t MappedSize = PageSize + (Below + Above) / 2;

static uintptr_t here() { return uintptr_t(__builtin_frame_address(0)); }

static void freeMapping() {
  if (Mapped)
    sys(SYS_munmap, Mapped, MappedSize);
  Mapped = 0;
}

extern "C" {
/// Resolvers like this one run after the module's other data relocations.
__attribute__((used)) static auto noteRelocation() -> void (*)() {
  Progress = __environ ? Phase::LoadedLater : Phase::LoadedFirst;
  return freeMapping;
}

__attribute__((ifunc("noteRelocation"))) void
__backstop_splitstack_free_provisional();
}

/// The call through the ifunc makes every linker keep its resolver.
void splitstack::freeProvisionalOrigin() {
  __backstop_splitstack_free_provisional();
}

static bool mayStart() {
  if (Progress == Phase::Unrelocated)
    return false;
  if (__backstop_splitstack_mirror_origin_v1())
    return true;
  if (Progress == Phase::LoadedFirst)
    return __environ;
  // dlopen may yet fail, and take the runtime away. A call on a second stack
  // shows that relocation is over.
  return Mapped && !Served.contains(here());
}

static void requireProvisionalOrigin() {
  Update Alone;
  if (State.Ready || (Mapped && Served.contains(here())))
    return;
  freeMapping();
  long Memory = sys(SYS_mmap, 0, MappedSize, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (failed(Memory) || sys(SYS_mprotect, Memory, PageSize, PROT_NONE))
    failSetUp();
  uintptr_t Lowest = alignDown(here() - min(here(), Below), PageSize);
  Mapped = Memory;
  // The caller's return address lies a register save area above here().
  Served = {Lowest, Lowest + Below + Above - 2 * PageSize};
  State.Origin = Mapped + PageSize - Lowest / 2 + OriginSignature;
}

/// Continues StartEarly.S.
extern "C" void __backstop_splitstack_serve_early() {
  if (mayStart())
    startModule(nullptr);
  if (!State.Ready)
    requireProvisionalOrigin();
}
