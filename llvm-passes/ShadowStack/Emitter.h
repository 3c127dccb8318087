//===- Emitter.h - Turn a plan into instructions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Emits the saves, checks and failure paths of a plan.
// docs/internals/shadowstack.md shows the sequences.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_EMITTER_H
#define BACKSTOP_SHADOWSTACK_EMITTER_H

#include "ShadowStack/CallSites.h"
#include "ShadowStack/Layout.h"
#include "ShadowStack/Plan.h"

namespace backstop::shadowstack {

/// \p Links is null unless the settings ask for it. Returns false if they ask
/// for jumps, but some exit still takes its target from the stack.
bool emitPlan(const x86::ISA &X86, llvm::MachineFunction &MF, const Plan &P,
              const Settings &Wanted, Layout &Shadow, const CallSites *Links);

/// Has \p MF set up a thread that is older than its library. Goes before
/// everything that emitPlan() added.
void emitThreadCheck(const x86::ISA &X86, llvm::MachineFunction &MF);

/// Has \p MF make sure of a shadow although it runs before the runtime starts.
/// Goes before everything else.
void emitEarlyEntry(const x86::ISA &X86, llvm::MachineFunction &MF);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_EMITTER_H
