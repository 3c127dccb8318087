//===- Stores.h - What an instruction may overwrite -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides from machine code alone whether a store can reach a return address.
// Nothing that the IR promises (inbounds, aliasing, object sizes) is used,
// because those promises fail in exactly the programs that need protection.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_STORES_H
#define BACKSTOP_X86_STORES_H

#include "X86/FrameOffsets.h"

namespace backstop::x86 {

/// A larger variable could be a fibre's or a signal handler's stack.
inline constexpr uint64_t LargestNonStack = 1024;

class StoreAnalysis {
public:
  StoreAnalysis(const ISA &X86, const llvm::MachineFunction &MF,
                const FrameOffsets &Frame);

  /// Whether \p MI, run in \p State, provably writes neither a return address
  /// nor a saved register. For a call this covers only its own push.
  bool isHarmless(const llvm::MachineInstr &MI, const FrameState &State) const;

private:
  bool staysInFrame(std::optional<int64_t> Offset, uint64_t Size) const;
  bool staysInSmallGlobal(const llvm::MachineInstr &MI, unsigned First,
                          uint64_t Size) const;

  const ISA &X86;
  const FrameOffsets &Frame;
  /// The offset at which the saved registers start, and the locals end.
  int64_t LocalsEnd = 0;
};

} // namespace backstop::x86

#endif // BACKSTOP_X86_STORES_H
