//===- CallSites.h - Take the return address at the call site -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Another thread can overwrite a return address between the call that pushes it
// and the prologue that reads it. So a protected caller also passes it in r10,
// as a link register, and enters the callee behind its first instruction:
//
//   callee:  mov (%rsp), %r10      # only unprotected callers run this
//            ...                   # saves r10
//
// For a callee that is not local, the caller looks for that instruction at the
// target. Skipping it is right whoever compiled the callee, and needs no second
// symbol that the linker or the loader could bind differently.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_CALLSITES_H
#define BACKSTOP_SHADOWSTACK_CALLSITES_H

#include "X86/ISA.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"

namespace backstop::shadowstack {

class CallSites {
public:
  /// Rewrites the calls in \p MF. Do this before planning, so that the plan
  /// sees the registers that they use.
  CallSites(const x86::ISA &X86, llvm::MachineFunction &MF);

  /// Whether the function gets its return address in r10.
  bool hasLinkEntry() const { return HasLinkEntry; }
  /// Whether \p TailCall expects the verified return address in r10.
  bool passesLink(const llvm::MachineInstr &TailCall) const {
    return TailCalls.contains(&TailCall);
  }
  /// Whether the entry, or some call, has to do without the register.
  bool leavesRace() const { return !HasLinkEntry || SkippedCall; }

  /// Adds the first instruction, and points direct calls behind their callees'.
  /// Do this last.
  void finish();

private:
  bool canLink(const llvm::MachineInstr &Call) const;
  void link(llvm::MachineInstr &Call);
  llvm::MCRegister targetRegister(const llvm::MachineInstr &Call) const;
  void chooseEntry(llvm::MachineInstr &Call);

  const x86::ISA &X86;
  llvm::MachineFunction &MF;
  bool HasLinkEntry;
  bool SkippedCall = false;
  llvm::SmallPtrSet<const llvm::MachineInstr *, 4> TailCalls;
  llvm::SmallVector<llvm::MachineInstr *> LocalCalls;
};

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_CALLSITES_H
