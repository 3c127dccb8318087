//===- Layout.h - How the shadow is written and read ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parallel layout addresses a slot through %gs. The traditional one pushes
// and pops. Kernel.h has a third. Where and why that happens is not decided
// here.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_LAYOUT_H
#define BACKSTOP_SHADOWSTACK_LAYOUT_H

#include "X86/ScratchPool.h"

namespace backstop::shadowstack {

/// Both operations may overwrite the flags.
class Layout {
public:
  virtual ~Layout() = default;

  /// Saves \p Value, or without one the address that is at \p ReturnSlot. May
  /// overwrite \p Value.
  virtual void save(x86::Builder &B, x86::ScratchPool &Pool,
                    x86::Address ReturnSlot, llvm::MCRegister Value) = 0;

  /// Takes the saved address back, into \p Into if there is one. Returns the
  /// register that holds it.
  virtual llvm::MCRegister fetch(x86::Builder &B, x86::ScratchPool &Pool,
                                 x86::Address ReturnSlot,
                                 llvm::MCRegister Into) = 0;

  /// Whether fetch() at an exit would write below rsp.
  virtual bool fetchUsesRedZone(const x86::ScratchPool &Pool) const = 0;

  /// Adds the branches that the operations need. It splits blocks, so it comes
  /// after the last of them.
  virtual void finish() {}
};

std::unique_ptr<Layout> createParallelLayout(const x86::ISA &X86,
                                             const llvm::MachineFunction &MF,
                                             bool Zeroes);

/// Without \p Inlines, every operation calls the runtime. \p PopsExactly is for
/// a function whose rsp cannot be trusted at its exits.
std::unique_ptr<Layout> createTraditionalLayout(const x86::ISA &X86,
                                                bool Inlines, bool PopsExactly);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_LAYOUT_H
