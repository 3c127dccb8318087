//===- StartUp.h - The order of an executable's start-up --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Before any constructor runs, an executable starts the parts of the runtime
// that it has linked. Each part adds its steps to one list, and exe/StartUp.cpp
// runs them stage by stage, so the order of linking does not matter. A shared
// library never runs its steps.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_STARTUP_H
#define BACKSTOP_CORE_STARTUP_H

#include "core/FunctionList.h"

namespace backstop {

enum class Stage : int32_t {
  /// Never runs.
  None,

  // These two run before relocation, with null arguments.

  /// Comes before all other code of the executable.
  BeforeResolvers,
  /// Follows that in a static executable, and may stop the process.
  BeforeStaticLibc,

  /// Runs before an allocator maps memory. A static libc allocates before
  /// .preinit_array runs, so this may come before the stages below.
  BeforeFirstAllocation,

  // These run from .preinit_array, in this order.

  /// May execute the program again, so nothing may have had an effect yet.
  Restart,
  /// Unmaps what only the earlier stages needed. A step of this stage or the
  /// next may run twice, since BeforeFirstAllocation can bring both forward.
  ReleaseAddresses,
  /// Takes addresses that no other mapping may be given.
  ReserveAddresses,
  /// Finds the functions of libc that the interposers hide.
  FindSuccessors,
  /// Starts the mechanisms that need the mirror.
  MirrorUsers,
  /// Starts the other mechanisms.
  OtherMechanisms,
  /// Prepares for threads, and for libraries that need the mirror.
  Threads,
  /// Takes over signal handlers.
  Signals,
  /// Starts the allocator, once the others have the address space they need.
  Heap,
  End
};

using StartUpFunction = void(char **Argv, char **Envp);

/// Starts the definition of the StartUpFunction \p Name, which is to run at the
/// stage \p When. Steps of one stage run in no particular order.
#define BACKSTOP_START_UP_STEP(When, Name)                                     \
  BACKSTOP_LIST_FUNCTION(backstop_start_up, backstop::Stage::When,             \
                         backstop::StartUpFunction, Name)                      \
  static void Name([[maybe_unused]] char **Argv, [[maybe_unused]] char **Envp)

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): the linker defines it.
BACKSTOP_DECLARE_LIST(backstop_start_up);

/// Runs the calling module's steps of the stage \p When.
inline void runStage(Stage When, char **Argv, char **Envp) {
  BACKSTOP_CREATE_LIST(backstop_start_up);
  for (const ListedFunction *Step = __start_backstop_start_up;
       Step < __stop_backstop_start_up; ++Step)
    if (Stage(Step->Tag) == When)
      Step->get<StartUpFunction>()(Argv, Envp);
}

} // namespace backstop

#endif // BACKSTOP_CORE_STARTUP_H
