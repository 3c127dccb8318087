//===- Module.h - What each module has for itself ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shared by the members of libbackstop-module.a. Protected code reaches these
// variables without a relocation or thread-local storage.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_MODULE_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_MODULE_H

#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/Words.h"
#include "services/mirror/slots/Header.h"

#pragma GCC visibility push(hidden)

namespace backstop::splitstack {

/// Variables.S names the members for the compiler, and must agree.
struct alignas(PageSize) Variables {
  /// The mirror's, less BACKSTOP_SKEW.
  uintptr_t Origin;
  /// The mirror with its gaps. All zero unless the module is isolated.
  uintptr_t Start, Size, Bound;
  /// The part of that which checks stop.
  uintptr_t Low, High;
  /// The offset of the ThreadWords from the base of %fs. It is zero until Ready
  /// is set.
  intptr_t Thread;
  /// Once this is set, the page is read-only.
  bool Ready;
  /// The strictest response of the isolated objects whose constructors have
  /// run.
  bool HasResponse;
  Response OnAccess;
  bool HasRunConstructor;
  /// The segment that holds the unwinder which this module is linked with.
  Range Unwinder;
};

static_assert(alignof(Variables) == BACKSTOP_VARIABLES_ALIGNMENT);
static_assert(offsetof(Variables, Origin) == BACKSTOP_VARIABLE_ORIGIN);
static_assert(offsetof(Variables, Start) == BACKSTOP_VARIABLE_START);
static_assert(offsetof(Variables, Size) == BACKSTOP_VARIABLE_SIZE);
static_assert(offsetof(Variables, Bound) == BACKSTOP_VARIABLE_BOUND);

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Variables State asm("__backstop_splitstack_variables");

inline uintptr_t slotOf(uintptr_t Address) {
  return State.Origin + Address / 2;
}

/// The data stack is never guarded. It lies in the mirror for a signal handler
/// that the kernel has entered there. Check.S makes the same test.
inline bool isGuarded(uintptr_t Address) {
  return Address < State.High && Address >= State.Low &&
         Address - uintptr_t(__builtin_frame_address(0)) + BACKSTOP_OWN_STACK >=
             uintptr_t(2) * BACKSTOP_OWN_STACK &&
         isInMirror(State.Origin + BACKSTOP_SKEW, Address);
}

/// Sets the process and the module up, unless start-up itself is the caller.
/// \p Envp is as for initCommon().
void startModule(char **Envp);

/// Does that, and then what has to wait until every module is relocated.
void runConstructor(char **Envp);

/// Gives an empty range if the module has no unwinder.
Range findUnwinder();

/// While one exists, this thread alone may write State. It is sealed again
/// afterwards.
class Update {
public:
  Update();
  ~Update();

private:
  uint64_t Mask;
};

/// Does nothing, by way of an ifunc that a linker could otherwise drop.
void keepRelocationResolver();

/// Sets the bounds in State from its origin. It is defined only if the module
/// has isolated objects.
__attribute__((weak)) void setBounds();

} // namespace backstop::splitstack

#pragma GCC visibility pop

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_MODULE_H
