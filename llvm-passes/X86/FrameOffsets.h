//===- FrameOffsets.h - Where rsp and rbp point ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows rsp and rbp through finished machine code, as offsets from the
// return address. It reads the instructions rather than the frame information,
// so it is right inside prologues, epilogues and call sequences too.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_FRAMEOFFSETS_H
#define BACKSTOP_X86_FRAMEOFFSETS_H

#include "X86/Builder.h"
#include <optional>

namespace backstop::x86 {

/// A register that is not provably at a fixed offset has no value.
struct FrameState {
  std::optional<int64_t> SP;
  std::optional<int64_t> FP;
};

class FrameOffsets {
public:
  FrameOffsets(const ISA &X86, const llvm::MachineFunction &MF);

  FrameState atStartOf(const llvm::MachineBasicBlock &MBB) const {
    return Entry[MBB.getNumber()].value_or(FrameState());
  }

  /// Advances \p State over \p MI.
  void step(const llvm::MachineInstr &MI, FrameState &State) const;

  /// The offset of the memory reference at \p MI's operand \p First.
  std::optional<int64_t> offsetOf(const llvm::MachineInstr &MI, unsigned First,
                                  const FrameState &State) const;

  /// Where the return address is in \p State.
  std::optional<Address> returnSlot(const FrameState &State) const;

private:
  std::optional<int64_t> valueOf(llvm::Register Reg,
                                 const FrameState &State) const;
  std::optional<int64_t> resultOf(const llvm::MachineInstr &MI,
                                  const FrameState &State) const;

  const ISA &X86;
  /// Whether a callee may pop its own arguments, which the call does not show.
  bool CalleesPop;
  /// The state at the start of each block, indexed by its number. It is empty
  /// for a block that only an exception reaches.
  std::vector<std::optional<FrameState>> Entry;
};

/// Whether functions of convention \p CC pop their stack arguments, so that
/// their tail calls can always be made.
bool guaranteesTailCalls(const llvm::MachineFunction &MF,
                         llvm::CallingConv::ID CC);

} // namespace backstop::x86

#endif // BACKSTOP_X86_FRAMEOFFSETS_H
